"""Pages, redirects and downloads."""

import hashlib
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context

from grader.gradebook.archives import zip_pieces
from grader.gradebook.marks import Conflict
from grader.intake.limits import MAX_UPLOAD_BYTES
from grader.intake.upload import File
from grader.refusal import Refusal
from grader.scoring.points import format_points, points_phrase
from grader.scoring.wording import counted, format_day, format_time
from grader.store.columns import now
from grader.store.models import Term
from grader.submissions.accept import TOO_LARGE
from grader.text import printable
from grader.web.code import highlighted

STATIC = Path(__file__).parent / "static"


def course_url(term: Term) -> str:
    return f"/courses/{quote(term.slug)}"


def page(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    """Every template also gets `login`, and within a course `me`, `rules` and `course` (its address)."""
    me = getattr(request.state, "me", None)
    shared = {
        "request": request,
        "login": getattr(request.state, "login", None),
        "me": me,
        "rules": me and me.term.rules,
        "course": me and course_url(me.term),
        "demo": request.app.state.demo,
        "settings": request.app.state.settings,
        "viewer": getattr(request.state, "viewer", None),
        "unread": getattr(request.state, "unread", 0),
        "now": now(),
    }
    return HTMLResponse(_templates.get_template(template).render(shared | values), status)


def status_of(problem: Refusal | None) -> int:
    return 409 if isinstance(problem, Conflict) else 400 if problem else 200


def see(url: str) -> RedirectResponse:
    return RedirectResponse(url, 303)


def download(name: str, data: bytes) -> Response:
    return Response(data, headers=attachment(name))


def attachment(name: str) -> dict[str, str]:
    """The headers of a file that is never shown in the browser, whatever its bytes are."""
    disposition = f"attachment; filename*=UTF-8''{quote(name.rpartition('/')[2], safe='', errors='replace')}"
    return {"content-type": "application/octet-stream", "content-disposition": disposition}


def zipped(name: str, files: Iterable[File]) -> Response:
    return download(name, b"".join(zip_pieces(files)))


@pass_context
def _when(context: Context, instant: datetime) -> str:
    """To the minute, in the course's zone."""
    return format_time(instant.replace(second=0), context["rules"].zone)


def _relative(instant: datetime) -> str:
    span = instant - now()
    for unit, length in (
        ("day", timedelta(days=1)),
        ("hour", timedelta(hours=1)),
        ("minute", timedelta(minutes=1)),
    ):
        if (count := abs(span) // length) >= (1 if unit == "minute" else 2):
            return counted(count, unit) + (" left" if span > timedelta() else " ago")
    return "under a minute left" if span > timedelta() else "just now"


@cache
def _static(name: str) -> str:
    """The address changes with the contents, so browsers may keep the file for good."""
    return f"/static/{name}?v={hashlib.sha256((STATIC / name).read_bytes()).hexdigest()[:10]}"


_templates = Environment(
    loader=PackageLoader("grader.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals.update(
    static=_static, course_url=course_url, MAX_UPLOAD_BYTES=MAX_UPLOAD_BYTES, TOO_LARGE=TOO_LARGE
)
_templates.filters.update(
    points=format_points,
    points_phrase=points_phrase,
    counted=counted,
    day=format_day,
    when=_when,
    relative=_relative,
    printable=printable,
    highlighted=highlighted,
)
