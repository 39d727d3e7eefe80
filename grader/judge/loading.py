"""Runs a teacher's files, and turns what goes wrong in them into messages that point at the line."""

import builtins
import contextlib
import importlib.util
import itertools
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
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
def blaming(place: Path | str, root: Path, context: str, fix: str) -> Iterator[None]:
    """Name the last line of a course's files that an exception passed through, or else `place`."""
    try:
        yield
    except Refusal, SandboxError:
        raise
    except Exception as error:
        frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            frames.append((str(error.filename), error.lineno))
        folders = (f"{root}/assignments/", f"{root}/reference/")
        places = [f"{name}, line {line}" for name, line in frames if name.startswith(folders)]
        where = places[-1] if places else place
        raise BrokenAssignment(f"{where}: {context} raised {type(error).__name__}: {error}. {fix}") from error


def declarations(file: Path, root: Path) -> list[Check | Mistake]:
    if not file.is_file():
        raise BrokenAssignment(f"{file} is missing; `grader new` shows what an assignment needs.")
    with _loading:
        declared.clear()
        _run(file, _new_module(file), root)
        return list(declared)


def run_solution(files: Sequence[Path], root: Path) -> dict[str, Any]:
    """The names that they define. They import each other as a student's files do, but not by way of
    `sys.path`, since other assignments may have files of the same names."""
    modules = {file.stem: _new_module(file) for file in files}
    waiting = {file.stem: file for file in files}

    def find(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        if level or name not in modules:
            return __import__(name, globals, locals, fromlist, level)
        if file := waiting.pop(name, None):
            vars(modules[name])["__builtins__"] = vars(builtins) | {"__import__": find}
            _run(file, modules[name], root)
        return modules[name]

    names: dict[str, Any] = {}
    for file, module in [(file, find(file.stem)) for file in files]:
        with _blaming_load(file, root):  # getattr resolves a lazy import
            names |= {name: getattr(module, name) for name in list(vars(module))}
    return names


def _new_module(file: Path) -> ModuleType:
    """In which `from ..name import` finds a module in the folder of its course."""
    # A new package each time, so that shared modules are read again once they have changed.
    course = ModuleType(f"_course_{next(_serial)}")
    course.__path__ = [str(file.parents[1])]
    sys.modules[course.__name__] = course
    spec = importlib.util.spec_from_file_location(f"{course.__name__}.assignment.{file.stem}", file)
    assert spec
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    return module


def _blaming_load(file: Path, root: Path) -> contextlib.AbstractContextManager[None]:
    return blaming(file, root, "loading it", "Mend that line.")


def _run(file: Path, module: ModuleType, root: Path) -> None:
    with _blaming_load(file, root):
        try:
            exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(module))
        except SystemExit as ending:
            error = RuntimeError('it ends Python, which belongs under `if __name__ == "__main__":`')
            raise error.with_traceback(ending.__traceback__) from None
