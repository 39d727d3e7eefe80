"""Runs a teacher's files, and turns what goes wrong in them into messages that point at the line."""

import contextlib
import importlib.util
import itertools
import sys
import threading
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.judge.check import Check, Mistake, declared
from grader.refusal import Refusal
from sandbox.errors import SandboxError

_loading = threading.Lock()
_serial = itertools.count()


class BrokenAssignment(Refusal):
    """A fault in the teacher's files. It is never a verdict, and its message is for staff alone."""


@contextlib.contextmanager
def blaming(file: Path, root: Path, context: str, fix: str) -> Iterator[None]:
    """Name the last line of a course's files that an exception passed through."""
    try:
        yield
    except (Refusal, SandboxError):
        raise
    except Exception as error:
        frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            frames.append((str(error.filename), error.lineno))
        folders = (f"{root}/assignments/", f"{root}/reference/")
        places = [f"{name}, line {line}" for name, line in frames if name.startswith(folders)]
        where = places[-1] if places else file
        raise BrokenAssignment(f"{where}: {context} raised {type(error).__name__}: {error}. {fix}") from error


def run_file(file: Path, root: Path) -> tuple[dict[str, Any], list[Check | Mistake]]:
    """Its names and declarations. `from ..name import` finds a module in the folder of its course."""
    if not file.is_file():
        raise BrokenAssignment(f"{file} is missing; `grader new` shows what an assignment needs.")
    with _loading, blaming(file, root, "loading it", "Mend that line."):
        # A new package each time, so that shared modules are read again once they have changed.
        course = ModuleType(f"_course_{next(_serial)}")
        course.__path__ = [str(file.parents[1])]
        sys.modules[course.__name__] = course
        spec = importlib.util.spec_from_file_location(f"{course.__name__}.assignment.{file.stem}", file)
        assert spec
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        declared.clear()
        exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
        return vars(module), list(declared)
