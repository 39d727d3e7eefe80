"""What holds for every request, whichever route it goes to."""

import asyncio

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from grader.intake.limits import MB
from grader.store.columns import now

FORM_BYTES = MB  # until an access rule raises `request.state.body_limit` for somebody it knows
STALL_SECONDS = 30  # a dead connection must not use up its account's requests for good

_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",  # lab computers are shared
}


class Guards:
    """Sets safe headers, limits the body as it streams in, and notes when its last byte arrived."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        state = scope.setdefault("state", {})
        state["body_limit"] = FORM_BYTES
        declared = Headers(scope=scope).get("content-length", "")
        promised, received = int(declared) if declared.isdecimal() else 0, 0
        complete = False

        async def receive_within_limit() -> Message:
            nonlocal received, complete
            if promised > state["body_limit"]:
                raise HTTPException(413)
            try:
                async with asyncio.timeout(None if complete else STALL_SECONDS):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408) from None
            if message["type"] == "http.request":
                complete = not message.get("more_body")
                received += len(message.get("body", b""))
                state["received_at"] = now()
                if received > state["body_limit"]:
                    raise HTTPException(413)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        return await self._app(scope, receive_within_limit, send_with_headers)
