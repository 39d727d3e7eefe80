"""Answers requests inside the walls. Untrusted code shares this process, so nothing here is relied on."""

import contextlib
import os
import sys
import time
import traceback
from bdb import BdbQuit
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

from sandbox import codec
from sandbox.codec import Handle
from sandbox.lines import LineCounter
from sandbox.seeds import seed_generators

_MAX_FRAMES = 20
_MAX_MESSAGE = 2000


class Server:
    def __init__(self, scratch: str, objects: Mapping[str, Any] | None = None) -> None:
        self._folder = scratch + "/"
        self._objects: dict[int | str, Any] = dict((objects or {}).items())
        self._counter: LineCounter | None = None
        self._stdout = sys.stdout

    def serve(self, channel: int) -> None:
        incoming, outgoing = (os.fdopen(channel, mode, closefd=False) for mode in ("rb", "wb"))
        while header := incoming.read(codec.HEADER.size):
            reply = self.answer(header + incoming.read(codec.frame_size(header) - len(header)))
            with contextlib.suppress(OSError, ValueError):  # the upload may have closed it
                self._stdout.flush()
            outgoing.write(reply)
            outgoing.flush()

    def answer(self, request: bytes) -> bytes:
        try:
            operation, seed, *args = codec.decode(request, lambda handle: self._objects[handle.key])
            seed_generators(seed)
            return codec.encode(("returned", getattr(self, operation)(*args)), self._keep)
        except codec.TooLarge:
            return codec.encode(("too large",))
        except MemoryError:
            return _OUT_OF_MEMORY
        except BaseException as error:
            return codec.encode(("raised", *self._describe(error)))

    def load(self, file: str, names: dict[str, list[str]]) -> list[str]:
        path = self._folder + file
        with open(path, "rb") as source:  # noqa: PTH123 - pathlib would cost a fresh fork many page faults
            return self.run(source.read(), path, names)

    def run(self, source: bytes, path: str, names: dict[str, list[str]]) -> list[str]:
        module = ModuleType(path.rpartition("/")[2].removesuffix(".py"))
        module.__file__ = path
        sys.modules.setdefault(module.__name__, module)
        defined = vars(module)
        try:
            exec(compile(source, path, "exec", dont_inherit=True), defined)
        except BaseException:  # or whether its siblings can import it would depend on the order of checks
            if sys.modules.get(module.__name__) is module:
                del sys.modules[module.__name__]
            raise
        for name, spellings in names.items():
            if found := [spelling for spelling in spellings if spelling in defined]:
                self._objects[name] = getattr(module, found[0])  # which resolves a lazy import
        return [name for name in names if name in self._objects]

    def call(self, function: Callable[..., object], args: tuple[Any, ...], kwargs: dict[str, Any]) -> object:
        return function(*args, **kwargs)

    get = staticmethod(getattr)
    assign = staticmethod(setattr)

    def count_lines(self, function: Callable[..., object], args: tuple[Any, ...]) -> object:
        self._counter = self._counter or LineCounter(self._folder)
        return self._counter.count(lambda: function(*args))

    def measure(self, function: Callable[..., object], args: tuple[Any, ...]) -> float:
        start = time.process_time()
        function(*args)
        return time.process_time() - start

    def _keep(self, value: object) -> Handle:
        key = len(self._objects)
        self._objects[key] = value
        return Handle(key, type(value).__name__, callable(value))

    def _describe(self, error: BaseException) -> tuple[str, str, list[tuple[str, int]]]:
        frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        if isinstance(error, SystemExit) and frames[-1][0].endswith("/pdb.py"):  # how it quits with no input
            error = BdbQuit()
        message = ""
        if isinstance(error, SyntaxError):
            frames.append((str(error.filename), error.lineno or 1))
        with contextlib.suppress(BaseException):  # its __str__ is the upload's code too
            message = str(error.msg if isinstance(error, SyntaxError) else error)
        uploaded = [
            (file.removeprefix(self._folder), line or 1)
            for file, line in frames
            if file.startswith(self._folder)
        ]
        return type(error).__name__, message.replace(self._folder, "")[:_MAX_MESSAGE], uploaded[-_MAX_FRAMES:]


_OUT_OF_MEMORY = codec.encode(("out of memory",))  # made while there still is some
