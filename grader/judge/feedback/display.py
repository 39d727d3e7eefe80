"""Shows values: briefly as text, and side by side as a table or a picture."""

import itertools
from typing import Any

import numpy as np

from grader.judge.compare import Array, Difference, describe
from grader.judge.report import Grid
from grader.judge.student import Remote
from grader.text import printable
from sandbox.codec import Handle

_MAX_TEXT = 1500
_TABLE = (12, 8)  # rows and columns; a larger array is drawn
_PICTURE = 48


def preview(value: Any) -> str:
    return printable(_preview(value, depth=3), _MAX_TEXT)


def _preview(value: Any, depth: int) -> str:
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufc":
        if value.ndim > 4 or value.size == 0:
            return describe(value)
        return np.array2string(value, precision=8, threshold=60, max_line_width=100, separator=", ")
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Handle):
        return f"<an object of type {value.kind}>"
    if isinstance(value, Remote) or callable(value):
        return f"<{describe(value)}>"
    if not isinstance(value, dict | list | tuple | np.ndarray):
        return f"{value!r:.200}"
    if depth == 0 or (isinstance(value, np.ndarray) and value.ndim == 0):
        return "…"
    items: list[str] = []
    for item in itertools.islice(value, 10):
        if sum(map(len, items)) > _MAX_TEXT:  # the rest would be cut off
            break
        label, part = (f"{item!r:.60}: ", value[item]) if isinstance(value, dict) else ("", item)
        items.append(label + _preview(part, depth - 1))
    opening, closing = "{}" if isinstance(value, dict) else "()" if isinstance(value, tuple) else "[]"
    items += ["…"] if len(value) > 10 else []
    return opening + (",\n " if sum(map(len, items)) > 80 else ", ").join(items) + closing


def grid(difference: Difference) -> Grid | None:
    wrong = difference.wrong
    if wrong is None or wrong.size < 2:
        return None
    columns = wrong.shape[-1]
    caption = f"shape {wrong.shape}" + (", with the leading axes stacked as rows" if wrong.ndim > 2 else "")
    if wrong.ndim == 1 and columns > _TABLE[1]:
        columns = _TABLE[1] if columns <= _TABLE[0] * _TABLE[1] else max(_PICTURE, -(-columns // _PICTURE))
        caption += f", in rows of {columns}"
    expected, actual = (np.ravel(side) for side in (difference.expected, difference.actual))
    if columns <= _TABLE[1] and wrong.size <= _TABLE[0] * columns:
        digits = _digits(expected[wrong.ravel()], actual[wrong.ravel()])
        cells = [[f"{value:.{digits}g}" for value in side.tolist()] for side in (expected, actual)]
        marks = _rows(wrong.ravel().tolist(), columns)
        return Grid(False, caption, _rows(cells[0], columns), _rows(cells[1], columns), marks)
    return _picture(expected.real, actual.real, wrong.ravel(), columns, caption)


def _rows(cells: list[Any], columns: int) -> list[list[Any]]:
    return [cells[start : start + columns] for start in range(0, len(cells), columns)]


def _digits(expected: Array, actual: Array) -> int:
    """Enough for every marked cell to look different from its counterpart."""
    pairs = list(zip(expected.tolist(), actual.tolist(), strict=True))
    return next((n for n in range(5, 17) if all(f"{a:.{n}g}" != f"{b:.{n}g}" for a, b in pairs)), 17)


def _picture(expected: Array, actual: Array, wrong: Array, columns: int, caption: str) -> Grid:
    def table(flat: Array) -> Array:
        return np.pad(flat, (0, -flat.size % columns), mode="edge").reshape(-1, columns)

    starts = [np.arange(0, length, -(-length // _PICTURE)) for length in table(wrong).shape]
    finite = expected[np.isfinite(expected)].astype(float)
    low, span = (finite.min(), np.ptp(finite) or 1.0) if finite.size else (0.0, 1.0)

    def shades(flat: Array) -> list[list[str]]:
        sample = table(flat)[np.ix_(*starts)].astype(float)
        with np.errstate(all="ignore"):
            levels = np.nan_to_num((sample - low) / span * 9).clip(0, 9).round().astype(int)
        return list(np.where(np.isfinite(sample), levels.astype(str), "?").tolist())

    differs = np.logical_or.reduceat(np.logical_or.reduceat(table(wrong), starts[0]), starts[1], axis=1)
    return Grid(True, caption, shades(expected), shades(actual), differs.tolist())
