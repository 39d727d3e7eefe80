"""What the client keeps between commands, in a file that only its user can read."""

import os
import tempfile
from pathlib import Path

import msgspec
import typer

from grader.client.connection import Connection
from grader.refusal import Refusal


class _Saved(msgspec.Struct):
    connection: Connection
    request_id: str


def login_file() -> Path:
    return Path(typer.get_app_dir("grader")) / "login.json"


def load() -> tuple[Connection, str]:
    """With the id for the next upload. It outlives a command that fails, so running that again is safe."""
    try:
        saved = msgspec.json.decode(login_file().read_bytes(), type=_Saved)
    except OSError, msgspec.DecodeError:
        raise Refusal("You are not logged in. Run `grader login URL` with your course's address.") from None
    return saved.connection, saved.request_id


def save(connection: Connection) -> None:
    """With a new id for the next upload."""
    file = login_file()
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as draft:  # private from the start
            draft.write(msgspec.json.encode(_Saved(connection, os.urandom(16).hex())))
        Path(draft.name).replace(file)
    except OSError as error:
        raise Refusal(f"Cannot write {file}: {error.strerror}.") from None
