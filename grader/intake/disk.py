"""Reads an upload from a path on the command line."""

import os
from collections.abc import Iterator
from pathlib import Path

from grader.intake import limits, names
from grader.intake.upload import File
from grader.refusal import Refusal
from grader.text import printable


def files_at(path: Path) -> list[File]:
    """A file, or all but the litter and links under a folder. Limits are checked before anything is read."""
    try:
        if path.is_dir():
            found = sorted(_walk(path))
        elif path.stat() and path.is_file():
            found = [(path.name, path)]
        else:
            raise Refusal(f"{printable(str(path))} is neither a file nor a folder.")
        limits.upload_bytes().spend(sum(file.stat().st_size for _, file in found))
        return [File(name, file.read_bytes()) for name, file in found]
    except OSError as error:
        raise Refusal(f"{printable(str(error.filename or path))} cannot be read: {error.strerror}.") from None


def _walk(root: Path) -> Iterator[tuple[str, Path]]:
    entries, folders = limits.entries(), [""]
    while folders:
        folder = folders.pop()
        with os.scandir(root / folder) as listing:
            for entry in listing:
                entries.spend()
                if names.is_litter(entry.name):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folders.append(f"{folder}{entry.name}/")
                elif entry.is_file(follow_symlinks=False):
                    yield folder + entry.name, Path(entry.path)
