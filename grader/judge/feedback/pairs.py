"""The actual and the expected values of several failing cases, side by side."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from grader.judge.compare import Array, Difference, Likeness, as_numbers, mismatches
from grader.judge.trial import Trial, Wrong

_EXACT = Likeness(rtol=1e-6, atol=1e-12)
_MAX_VALUES = 100_000


class Pairs:
    """The actual and the expected array at one path, in each failing case."""

    def __init__(self, pairs: list[tuple[Array, Array]]) -> None:
        self.each = [(actual.astype(float), expected.astype(float)) for actual, expected in pairs]
        self.actual = np.concatenate([actual.ravel() for actual, _ in self.each])
        self.expected = np.concatenate([expected.ravel() for _, expected in self.each])

    def follow(self, rule: Callable[[Array], Any]) -> bool:
        return all(same(actual, rule(expected)) for actual, expected in self.each)


def paired(found: list[Difference]) -> Pairs | None:
    arrays = [(real(difference.actual), real(difference.expected)) for difference in found]
    usable = [
        (actual, expected) for actual, expected in arrays if actual is not None and expected is not None
    ]
    return Pairs(usable) if len(usable) == len(found) else None


def by_path(failures: Sequence[Trial]) -> list[dict[str, Difference]]:
    return [
        {found.path: found for found in trial.failure.differences} if isinstance(trial.failure, Wrong) else {}
        for trial in failures
    ]


def at_each_path(
    failures: Sequence[Trial], say: Callable[[list[Difference]], Iterator[str]], parts: int | None = None
) -> Iterator[str]:
    cases = by_path(failures)
    for path in list(cases[0])[:parts]:
        if all(path in found for found in cases):
            for words in say([found[path] for found in cases]):
                yield f"{path} {words}" + ("" if words.endswith("?") else ".")


def same(actual: Array, expected: Any) -> bool:
    expected = np.asarray(expected)
    return actual.shape == expected.shape and not mismatches(actual, expected, _EXACT).any()


def real(value: Any) -> Array | None:
    numbers = as_numbers(value)
    usable = numbers is not None and numbers.dtype.kind != "c" and numbers.size <= _MAX_VALUES
    return numbers if usable else None
