"""Looks for a property of the inputs that all failing cases have, and no passing one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from grader.judge.compare import item_path

_ENOUGH = 3  # cases on each side; fewer could be split by chance


def conditions(failing: Sequence[Mapping[str, Any]], passing: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    if min(len(failing), len(passing)) < _ENOUGH:
        return
    for these, those, traits, fate in (
        (failing, passing, _traps, "fail"),
        (passing, failing, _assumptions, "pass"),
    ):
        others = {trait for inputs in those for trait in _all(traits, inputs)}
        for trait in _all(traits, these[0]):
            if trait not in others and all(trait in _all(traits, inputs) for inputs in these):
                yield f"Of the public examples, exactly those {fate} in which {trait}."


def _all(traits: Callable[[str, Any], Iterator[str]], inputs: Mapping[str, Any]) -> Iterator[str]:
    for name, value in inputs.items():
        if isinstance(value, dict):
            yield from _all(traits, {item_path(name, key): item for key, item in value.items()})
        else:
            yield from traits(name, value)


def _traps(name: str, value: Any) -> Iterator[str]:
    """What code may fail to provide for."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "iu":
        yield f"{name} has the dtype {value.dtype}"
    elif isinstance(value, str | int | float | None):
        yield f"{name} is {value!r}"


def _assumptions(name: str, value: Any) -> Iterator[str]:
    """What code may wrongly take for granted."""
    if isinstance(value, np.ndarray):
        if value.ndim == 2 and value.shape[0] == value.shape[1]:
            yield f"{name} is square"
        yield from (f"{name}.shape[{axis}] is {length}" for axis, length in enumerate(value.shape))
    elif isinstance(value, str | None):
        yield f"{name} is {value!r}"
