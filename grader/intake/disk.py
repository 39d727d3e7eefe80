"""Reads an upload from a path on the command line."""

import os
import re
from collections import Counter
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
        elif path.stat() and path.is_file():  # stat raises the reason why a path cannot be reached
            found = [(path.name, path)]
        else:
            raise Refusal(f"{printable(str(path))} is neither a file nor a folder.")
        limits.upload_bytes().spend(sum(file.stat().st_size for _, file in found))
        return [File(name, file.read_bytes()) for name, file in found]
    except OSError as error:
        raise Refusal(f"{printable(str(error.filename or path))} cannot be read: {error.strerror}.") from None


def student_entries(folder: Path) -> dict[str, Path]:
    """By student: the entry's name, without its ending unless two would then be called the same."""
    try:
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__")))
    except OSError as error:
        raise Refusal(f"Cannot list {folder}: {error.strerror}.") from None
    if not paths:
        raise Refusal(f"{folder} is empty; put a folder, a file or an archive in it for each student.")
    stems = {path: path.name if path.is_dir() else re.sub(r"(\.tar)?\.\w+$", "", path.name) for path in paths}
    uses = Counter(stems.values())
    return {name if uses[name] == 1 else path.name: path for path, name in stems.items()}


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
