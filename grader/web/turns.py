"""Keeps one account from taking the web process for itself. Addresses count for nothing: a lab shares one."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from starlette.exceptions import HTTPException

MAX_POSTS, MAX_GETS = 4, 32  # at once
LIGHT_SECONDS = 0.05  # of each request are free
SHARE = 0.2  # of the time, for the rest
BURST_SECONDS = 5  # of work, before the share applies
MAX_REST_SECONDS = 10


class Turns:
    """For the event loop alone."""

    def __init__(self) -> None:
        self._open: Counter[tuple[int, bool]] = Counter()
        self._locks: dict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._rested_at: dict[int, float] = defaultdict(float)

    @contextmanager
    def admitted(self, user_id: int, *, post: bool) -> Iterator[None]:
        """Comes before the body is read, so it bounds the memory and disk that an account holds."""
        if self._open[user_id, post] >= (MAX_POSTS if post else MAX_GETS):
            raise HTTPException(429)
        self._open[user_id, post] += 1
        try:
            yield
        finally:
            self._open[user_id, post] -= 1

    @asynccontextmanager
    async def turn(self, user_id: int) -> AsyncIterator[None]:
        """One request at a time, with rests once it has been heavy for long.

        It comes after the body is read and refuses nothing, so an upload that waits here keeps its time.
        """
        credit = BURST_SECONDS / SHARE
        async with self._locks[user_id]:
            if (rest := self._rested_at[user_id] - credit - time.monotonic()) > 0:
                await asyncio.sleep(min(rest, MAX_REST_SECONDS))
            start = time.monotonic()
            try:
                yield
            finally:
                end = time.monotonic()
                owed = max(0, end - start - LIGHT_SECONDS) / SHARE
                rested_at = max(self._rested_at[user_id], start) + owed
                self._rested_at[user_id] = min(rested_at, end + credit + MAX_REST_SECONDS)
