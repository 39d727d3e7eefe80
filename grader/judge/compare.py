"""Compares a result with the right one, by value and structure.

It needs numpy alone, because the tests that students download contain a copy.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Likeness:
    """How close is close enough: within `atol + rtol * |expected|`."""

    rtol: float
    atol: float
    dtypes: bool = False  # arrays must be arrays, and numbers of the very same type
    exact_keys: bool = False  # a dict may hold nothing extra


@dataclass(frozen=True)
class Difference:
    path: str
    problem: str  # a sentence that starts with the path
    actual: Any
    expected: Any
    wrong: Array | None = None  # which values differ, when the shapes agree


def differences(actual: Any, expected: Any, likeness: Likeness, path: str = "result") -> Iterator[Difference]:
    def differs(problem: str) -> Difference:
        return Difference(path, f"{path} {problem}", actual, expected)

    actual, expected = _unwrapped(actual), _unwrapped(expected)
    wrong_kind = "is {}, but should be {}."
    if not isinstance(expected, tuple) and (right := as_numbers(expected)) is not None:
        given = as_numbers(actual)
        must_be_array = likeness.dtypes and isinstance(expected, np.ndarray)
        if (
            given is None
            or given.shape != right.shape
            or (must_be_array and not isinstance(actual, np.ndarray))
        ):
            yield differs(wrong_kind.format(describe(actual), describe(expected)))
        elif count := np.count_nonzero(wrong := mismatches(given, right, likeness)):
            problem = (
                f"has wrong values: {count} of {wrong.size}."
                if wrong.size > 1
                else f"is {given.item():.10g}, but should be {right.item():.10g}."
            )
            yield Difference(path, f"{path} {problem}", given, right, wrong)
        elif likeness.dtypes and given.dtype != right.dtype:
            yield differs(
                f"has the right values, but their type is {given.dtype} and should be {right.dtype}."
            )
    elif isinstance(expected, dict):
        if not isinstance(actual, dict):
            yield differs(wrong_kind.format(describe(actual), "a dict"))
        elif absent := [key for key in expected if key not in actual]:
            yield differs(f"lacks the key {absent[0]!r}.")
        elif likeness.exact_keys and (extra := [key for key in actual if key not in expected]):
            yield differs(f"has the key {extra[0]!r:.60}, which does not belong there.")
        else:
            for key in expected:
                yield from differences(actual[key], expected[key], likeness, item_path(path, key))
    elif is_sequence(expected):
        if not is_sequence(actual) or len(actual) != len(expected):
            yield differs(wrong_kind.format(describe(actual), describe(expected)))
        else:
            for index, item in enumerate(expected):
                yield from differences(actual[index], item, likeness, item_path(path, index))
    elif callable(expected):
        if not callable(actual):
            yield differs(wrong_kind.format(describe(actual), "a function"))
    elif expected is None or isinstance(expected, str | bytes):
        if not isinstance(actual, str | bytes | None) or actual != expected:
            yield differs(wrong_kind.format(describe(actual), describe(expected)))
    else:
        raise TypeError(f"the expected {path} is a {type(expected).__name__}, which cannot be compared")


def _unwrapped(value: Any) -> Any:
    """What np.array() was given, where that was one string or object."""
    while isinstance(value, np.ndarray) and value.ndim == 0 and value.dtype.kind in "OSU":
        value = value.item()
    return value


def mismatches(actual: Array, expected: Array, likeness: Likeness) -> Array:
    unequal: Array = np.asarray(actual != expected)
    if not np.count_nonzero(unequal) or (actual.dtype.kind in "biu" and expected.dtype.kind in "biu"):
        return unequal
    wide = expected.astype(np.result_type(expected, np.float64), copy=False)  # or unsigned ones would wrap
    with np.errstate(all="ignore"):
        # Phrased as "is close" so that a NaN never is, and an expected infinity makes one here.
        far = ~(np.abs(actual - wide) - likeness.rtol * np.abs(wide) <= likeness.atol)
    if np.count_nonzero(far):  # NaN and infinity equal only themselves
        far &= unequal & ~(np.isnan(actual) & np.isnan(wide))
    return np.asarray(far)


def as_numbers(value: Any) -> Array | None:
    """The value as an array, if it is a number or a rectangular nest of numbers."""
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = value.tolist()
    if not _holds_only_numbers(value):
        return None
    try:
        array = np.asarray(value)
        return array.astype(float) if array.dtype == object else array
    except ValueError, TypeError:  # ragged
        return None


def _holds_only_numbers(value: Any) -> bool:
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.kind in "biufc"
    if isinstance(value, list | tuple):
        return all(map(_holds_only_numbers, value))
    return isinstance(value, int | float | complex)


def is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def item_path(path: str, key: object) -> str:
    label = f'"{key}"' if isinstance(key, str) and key.isidentifier() else repr(key)
    return f"{path}[{label}]"[:200]


def describe(value: Any) -> str:
    if value is None or isinstance(value, str | bytes):
        return f"{value!r:.60}"
    numbers = as_numbers(value)
    if numbers is not None and numbers.ndim == 0:
        return "a single number"
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}" + (
            "" if numbers is not None else f" and type {value.dtype}"
        )
    if isinstance(value, list) and numbers is not None:
        return f"a list of shape {numbers.shape}"
    if isinstance(value, list | tuple):
        return f"a {type(value).__name__} of {len(value)} item{'' if len(value) == 1 else 's'}"
    return "a dict" if isinstance(value, dict) else f"an object of type {type(value).__name__}"
