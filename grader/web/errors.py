"""Turns whatever a route raises into a page, or for the API into JSON, that says what to do."""

import logging
from http import HTTPStatus
from urllib.parse import urlencode

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import OperationalError
from sqlalchemy.exc import TimeoutError as NoFreeConnection
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from grader.refusal import Refusal
from grader.submissions.accept import TOO_LARGE
from grader.web.access import NotSignedIn, is_api
from grader.web.api.errors import error_response, invalid_request
from grader.web.responses import page, see, status_of

log = logging.getLogger(__name__)

_WORDS = {
    400: ("That did not work", "The request could not be read."),
    401: ("You are signed out", "Nothing was saved. Sign in, and send it again."),
    403: ("Not allowed", "You may not do this."),
    404: ("Not found", "There is no such page, or it is not open to you."),
    405: ("Not found", "This address only takes a form. Go back, and send the form again."),
    408: ("The connection stalled", "Nothing was saved. Send it again."),
    413: ("Too large", TOO_LARGE),
    429: ("Too much at once", "Nothing was saved. Let your other requests finish, then send it again."),
    500: ("Something went wrong", "The fault is ours, and it has been logged. Try again."),
    503: (
        "Try again in a moment",
        "The server's storage is not working. If you were uploading, send it again.",
    ),
}


def _error_page(request: Request, status: int, message: str | None = None) -> Response:
    title, usual = _WORDS.get(status, _WORDS[400])
    if is_api(request):
        return error_response(status, message or usual)
    return page(request, "error.html", status, title=title, message=message or usual)


def _answer(request: Request, error: Exception) -> Response:
    match error:
        case NotSignedIn() if request.method == "GET" and not is_api(request):
            target = request.url.path + (f"?{request.url.query}" if request.url.query else "")
            return see("/sign-in" + (f"?{urlencode({'next': target})}" if target != "/" else ""))
        case NotSignedIn():
            return _error_page(request, 401)
        case HTTPException(status_code=status, detail=detail):
            return _error_page(request, status, None if detail == HTTPStatus(status).phrase else detail)
        case RequestValidationError() if is_api(request):
            return invalid_request(error)
        case RequestValidationError():
            return _error_page(request, 404 if request.method == "GET" else 400)
        case Refusal():
            return _error_page(request, status_of(error), str(error))
        case ClientDisconnect():
            return _error_page(request, 400, str(error))
        case OperationalError() | NoFreeConnection():
            log.error("The database failed: %s", error)
            return _error_page(request, 503)
        case OSError():  # a large upload waits in a temporary file, whose disk may be full
            log.error("A file could not be used: %s", error.strerror, exc_info=error)
            return _error_page(request, 503)
    return _error_page(request, 500)


def handle_errors(app: FastAPI) -> None:
    expected = NotSignedIn, HTTPException, RequestValidationError, Refusal, ClientDisconnect
    for kind in (*expected, OperationalError, NoFreeConnection, OSError, Exception):
        app.add_exception_handler(kind, _answer)
