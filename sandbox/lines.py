"""Counts how often each uploaded line runs. This happens inside the child, so the count can be forged."""

import sys
from collections import Counter
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np

Line = tuple[str, int]


class LineCounter:
    """What libraries do inside is not counted, or printing an array would pass for a loop."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._counting = False
        sys.addaudithook(self._keep_tracing)

    def count(self, call: Callable[[], object]) -> list[tuple[str, int, int, int]]:
        self._ran: Counter[Line] = Counter()
        self._called: Counter[Line] = Counter()
        self._line: Line = ("", 0)
        sys.settrace(self._enter)
        self._counting = True
        try:
            call()
        finally:
            self._counting = False
            sys.settrace(None)
        return [
            (file.removeprefix(self._folder), line, ran, self._called[file, line])
            for (file, line), ran in self._ran.items()
        ]

    def _keep_tracing(self, event: str, args: object) -> None:
        if self._counting and event == "sys.settrace":
            raise RuntimeError("tracing cannot be changed while loops are being counted")

    def _enter(self, frame: FrameType, event: str, arg: object) -> Any:
        code, caller = frame.f_code, frame.f_back
        if code.co_filename.startswith(self._folder):
            return self._in_upload
        if caller and caller.f_code.co_filename.startswith(self._folder):
            self._called[self._line] += 1  # such as each step of map(np.sum, rows)
        return self._in_disguised_loop if code.co_name in ("apply_along_axis", "_vectorize_call") else None

    def _in_upload(self, frame: FrameType, event: str, arg: object) -> Any:
        if event == "line":
            self._line = frame.f_code.co_filename, frame.f_lineno
            self._ran[self._line] += 1
        return self._in_upload

    def _in_disguised_loop(self, frame: FrameType, event: str, result: Any) -> Any:
        if event == "return" and result is not None:
            if frame.f_code.co_name == "apply_along_axis":
                array, axis = frame.f_locals["arr"], frame.f_locals["axis"]
                self._called[self._line] += array.size // max(array.shape[axis], 1)
            else:
                self._called[self._line] += np.size(result)
        return self._in_disguised_loop
