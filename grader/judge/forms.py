"""Forms describe the structure of a result, for checks that must compute with it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.judge.compare import Difference, as_numbers, describe, is_sequence, item_path
from grader.judge.trial import Wrong
from sandbox.codec import MAX_ITEMS


@dataclass(frozen=True)
class _Array:
    shape: tuple[int | None, ...]
    finite: bool


@dataclass(frozen=True)
class _Sequence:
    item: Any


def array(*shape: int | None, finite: bool = True) -> _Array:
    """Real numbers of this shape, where None is any length. `array()` is a single number."""
    return _Array(shape, finite)


def sequence(item: Any) -> _Sequence:
    """Any number of items of one form."""
    return _Sequence(item)


def conform(value: Any, form: Any, path: str) -> Any:
    """Besides the two above, a form is a tuple or a dict of forms, or `...` for anything."""

    def require(condition: object, problem: str) -> None:
        if not condition:
            raise Wrong(f"{path} {problem}", [Difference(path, f"{path} {problem}", value, ...)])

    def require_kind(condition: object, kind: str) -> None:
        if not condition:
            require(False, f"is {describe(value)}, but should be {kind}.")

    def part(key: Any, inner: Any) -> Any:
        return conform(value[key], inner, item_path(path, key))

    formed: Any = value
    match form:
        case _Array(shape, finite):
            numbers = as_numbers(value)
            wanted = f"an array of shape {shape}".replace("None", "any") if shape else "a single number"
            require_kind(numbers is not None and _fits(numbers.shape, shape), wanted)
            assert numbers is not None
            require(not np.iscomplex(numbers).any(), "holds complex numbers.")
            formed = numbers.real.astype(float)[()]
            require(not finite or np.isfinite(formed).all(), "holds NaN or infinity.")
        case _Sequence(item):
            require_kind(is_sequence(value), "an array or a list")
            require(len(value) <= MAX_ITEMS, f"has more than {MAX_ITEMS:,} items.")
            formed = [part(index, item) for index in range(len(value))]
        case tuple():
            require_kind(is_sequence(value) and len(value) == len(form), f"a tuple of {len(form)} items")
            formed = tuple(part(index, inner) for index, inner in enumerate(form))
        case dict():
            require_kind(isinstance(value, dict), "a dict")
            for key in form:
                require(key in value, f"lacks the key {key!r}.")
            formed = {key: part(key, inner) for key, inner in form.items()}
        case _ if form is not ...:
            raise TypeError(f"{form!r} is not a form; use array(...), sequence(...), a tuple, a dict or ...")
    return formed


def _fits(shape: tuple[int, ...], wanted: tuple[int | None, ...]) -> bool:
    return len(shape) == len(wanted) and all(b in (a, None) for a, b in zip(shape, wanted, strict=True))
