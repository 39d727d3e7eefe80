"""A line in the log for each request."""

import logging
import time

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from grader.logs import fields

log = logging.getLogger(__name__)

_ROUTINE = ("/healthz", "/readyz", "/metrics", "/static/")  # logged only when they fail


class RequestLog:
    """Names the route, never the address: a path or a query can hold a token."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        state, started, status = scope.setdefault("state", {}), time.monotonic(), 500

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, send_and_note)
        finally:
            if status >= 400 or not scope["path"].startswith(_ROUTINE):
                request = fields(
                    method=scope["method"],
                    route=getattr(scope.get("route"), "path", None),
                    status=status,
                    seconds=round(time.monotonic() - started, 3),
                    user=getattr(state.get("login"), "user_id", None),
                    term=getattr(state.get("me"), "term_id", None),
                )
                log.info("Request", extra=request)
