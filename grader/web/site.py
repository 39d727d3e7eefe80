"""What all requests share."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Request
from starlette.concurrency import run_in_threadpool

from grader.jobs.dispatch import Workers
from grader.settings import Settings
from grader.store.database import Database
from grader.submissions import history
from grader.web.turns import Turns


class Results:
    """Wakes the pages that wait for a submission. It says only "look again": the database is the truth."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._waiting: dict[int, set[asyncio.Event]] = {}

    def tell(self, submission_id: int) -> None:
        """Safe from any thread."""
        with suppress(RuntimeError):  # the server has stopped
            self._loop.call_soon_threadsafe(self._wake, submission_id)

    @contextmanager
    def watch(self, submission_id: int) -> Iterator[asyncio.Event]:
        news = asyncio.Event()
        watchers = self._waiting.setdefault(submission_id, set())
        watchers.add(news)
        try:
            yield news
        finally:
            watchers.remove(news)
            if not watchers:
                del self._waiting[submission_id]

    def _wake(self, submission_id: int) -> None:
        for news in self._waiting.get(submission_id, ()):
            news.set()


@dataclass(frozen=True)
class Services:
    database: Database
    workers: Workers
    results: Results
    turns: Turns = field(default_factory=Turns)

    async def is_waiting(self, submission_id: int) -> bool:
        def look() -> bool:
            with self.database.reading() as db:
                return history.is_waiting(db, submission_id)

        return await run_in_threadpool(look)


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


Site = Annotated[Services, Depends(_services)]


async def _settings(request: Request) -> Settings:
    settings: Settings = request.app.state.settings
    return settings


Configured = Annotated[Settings, Depends(_settings)]
