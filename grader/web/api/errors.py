"""Gives every failure under the API the same shape."""

from fastapi import Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from grader.intake.limits import MAX_UPLOAD_BYTES, MB
from grader.text import printable
from grader.web.api.conventions import Error, Problem
from grader.web.guards import FORM_BYTES

_CODES = {
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    408: "timeout",
    409: "conflict",
    413: "too_large",
    422: "invalid",
    429: "too_many_requests",
    500: "server_error",
    503: "unavailable",
}
# Where the words of the error page would not fit.
_MESSAGES = {
    401: "Send a token from /account/tokens as `Authorization: Bearer TOKEN`. It may have ended.",
    404: "There is no such thing, or it is not open to you.",
    405: "This address does not take that method.",
    413: f"An upload may have {MAX_UPLOAD_BYTES // MB} MB, and any other request {FORM_BYTES // MB} MB.",
}


def error_response(status: int, message: str) -> Response:
    problem = Problem(code=_CODES.get(status, "refused"), message=_MESSAGES.get(status, printable(message)))
    headers = {"www-authenticate": "Bearer"} if status == 401 else None
    return JSONResponse(Error(error=problem).model_dump(), status, headers)


def invalid_request(error: RequestValidationError) -> Response:
    causes = (f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors()[:5])
    return error_response(422, printable("; ".join(causes), 1000))
