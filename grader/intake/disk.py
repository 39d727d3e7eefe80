"""Reads an upload from the command line's paths."""

from pathlib import Path

from grader.intake.upload import File
from grader.refusal import Refusal


def files_at(path: Path) -> list[File]:
    try:
        if path.is_dir():
            return [File(p.name, p.read_bytes()) for p in sorted(path.iterdir()) if p.is_file()]
        return [File(path.name, path.read_bytes())]
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from None
