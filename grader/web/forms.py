"""Reads a posted form. The access rule has parsed it by now, after finding out who sent it."""

from datetime import date
from pathlib import PureWindowsPath

from fastapi import Request
from starlette.datastructures import UploadFile

from grader.course.moments import parse_moment
from grader.intake.upload import File
from grader.refusal import Refusal
from grader.text import printable


def text(request: Request, name: str) -> str:
    value = request.state.form.get(name)
    return value if isinstance(value, str) else ""


def whole_number(request: Request, name: str) -> int | None:
    return _whole_number(text(request, name))


def texts(request: Request, name: str) -> list[str]:
    return [value for value in request.state.form.getlist(name) if isinstance(value, str)]


def whole_numbers(request: Request, name: str) -> list[int]:
    return [number for typed in texts(request, name) if (number := _whole_number(typed)) is not None]


def day(request: Request, name: str) -> date:
    typed = text(request, name).strip()
    try:
        return date.fromisoformat(typed)
    except ValueError:
        raise Refusal(f"{printable(typed, 40)!r} is not a date; write it like 2030-09-25.") from None


def moment(request: Request, name: str) -> date:
    """The day in the field `name`, or with the field `name`_time filled in, that time on it."""
    typed = f"{day(request, name)} {text(request, f'{name}_time').strip()}".strip()
    try:
        return parse_moment(typed)
    except ValueError:
        raise Refusal(f"{printable(typed, 40)!r} is not a time; write it like 2030-09-25 18:00.") from None


def files(request: Request, name: str) -> list[File]:
    """A browser sends one nameless file when none was chosen."""
    return [
        File(printable(PureWindowsPath(part.filename).name[-255:]), part.file.read())
        for part in request.state.form.getlist(name)
        if isinstance(part, UploadFile) and part.filename
    ]


def _whole_number(typed: str) -> int | None:
    return int(typed) if typed.strip().isdecimal() and len(typed) < 10 else None
