"""Runs a notebook's statements in the sandbox. Its text is copied there, so it imports nothing of ours.

Each statement is compiled and run alone. If it fails, its names stand for the failure until they are used.
"""

import __future__

import linecache
import sys
from typing import Any, NoReturn

_OPERATORS = "add sub mul matmul truediv floordiv mod pow and or xor lshift rshift"
_USES = (
    "call getattr getitem setitem iter len contains enter exit bool int float index array str format"
    " neg pos abs round invert eq ne lt le gt ge mro_entries"
)


def failure(error: BaseException) -> object:
    """An object whose every use raises the error again, from the line where it first arose."""
    traceback = error.__traceback__

    def fail(*_: object, **__: object) -> NoReturn:
        raise error.with_traceback(traceback)

    uses = _USES.split() + [side + name for name in _OPERATORS.split() for side in ("", "r")]
    return type("Failed", (), {"__hash__": object.__hash__} | {f"__{use}__": fail for use in uses})()


def replay(text: str, steps: list[tuple[int, str, list[str], list[str]]]) -> None:
    """A step is a line of `text`, its code, the names that it replaces, and those it only offers."""
    caller = sys._getframe(1)
    namespace: dict[str, Any] = caller.f_globals
    file, flags = caller.f_code.co_filename, 0
    linecache.cache[file] = (len(text), None, [line + "\n" for line in text.split("\n")], file)
    namespace.setdefault("display", print)
    for line, code, replaced, offered in steps:
        try:
            if code == "from __future__ import annotations":
                flags = __future__.annotations.compiler_flag
            exec(compile("\n" * (line - 1) + code, file, "exec", flags, dont_inherit=True), namespace)
        except (Exception, SystemExit) as error:
            if isinstance(error, SyntaxError) and error.filename == file:
                error.text = linecache.getline(file, error.lineno or line)
            failed = failure(error)
            namespace.update(dict.fromkeys(replaced, failed))
            for name in offered:
                namespace.setdefault(name, failed)
