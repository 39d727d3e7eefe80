"""Puts the site together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI

from grader.jobs.dispatch import dispatching
from grader.mail.sender import sending
from grader.settings import Settings
from grader.store.database import Database
from grader.web.api import reference
from grader.web.errors import handle_errors
from grader.web.guards import Guards
from grader.web.pages import (
    account,
    assignment,
    audit,
    closing,
    comments,
    course,
    credit,
    exams,
    exports,
    extensions,
    gradebook,
    insight,
    marks,
    notices,
    passwords,
    people,
    queue,
    regrades,
    roster,
    service,
    sign_on,
    similarity,
    standing,
    submission,
    tokens,
    written,
)
from grader.web.request_log import RequestLog
from grader.web.site import Results, Services

ROUTERS = [
    account.router,
    assignment.router,
    audit.router,
    closing.router,
    comments.router,
    course.router,
    credit.router,
    exams.router,
    exports.router,
    extensions.router,
    gradebook.router,
    insight.router,
    marks.router,
    notices.router,
    passwords.router,
    people.router,
    roster.router,
    queue.router,
    regrades.router,
    service.router,
    sign_on.router,
    similarity.router,
    standing.router,
    submission.router,
    tokens.router,
    written.router,
    reference.router,
    *reference.ENDPOINTS,
]


def create_app(database: Database, settings: Settings) -> FastAPI:
    """The site, which keeps runs moving for as long as it is served. It has no demo sign-in."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        results = Results()
        with dispatching(database, settings, results.tell) as workers, sending(database, settings):
            app.state.services = Services(database, workers, results)
            yield

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.state.demo = None
    app.state.settings = settings
    app.add_middleware(Guards)
    app.add_middleware(RequestLog)
    handle_errors(app)
    for router in ROUTERS:
        app.include_router(router)
    return app
