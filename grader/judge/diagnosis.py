"""Says how a wrong result relates to the right one. Whatever it says is true of every failing case given."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from grader.judge.compare import Array, Difference, Likeness, as_numbers, mismatches
from grader.judge.trial import Trial, Wrong

_EXACT = Likeness(rtol=1e-6, atol=1e-12)
_MAX_VALUES = 100_000

_TRANSFORMS: list[tuple[Callable[[Array], Array], str]] = [
    (np.negative, "has its sign flipped"),
    (np.abs, "is the absolute value of the right answer, so a sign is lost"),
    (np.square, "is the square of the right answer: is a square root missing?"),
    (np.sqrt, "is the square root of the right answer: is there a root too many, or a square too few?"),
    (np.exp, "is exp of the right answer: is a logarithm missing?"),
    (np.log, "is the logarithm of the right answer: is an exp missing?"),
    (lambda x: x / np.log(2), "is off by the factor between log2 and the natural logarithm"),
    (lambda x: x / np.log(10), "is off by the factor between log10 and the natural logarithm"),
    (np.reciprocal, "is the reciprocal of the right answer"),
    (lambda x: 1 - x, "is 1 minus the right answer"),
    (np.trunc, "has lost its fractions, as happens when values are stored in an integer array"),
    (np.floor, "is the right answer rounded down, as `//` would do"),
    (np.round, "is the right answer rounded to whole numbers"),
]
_FACTORS: list[tuple[Callable[[int], float], str]] = [
    (lambda n: n, "is n times the right answer, where n is {}: a sum in place of a mean?"),
    (lambda n: 1 / n, "is the right answer divided by n, where n is {}: a mean in place of a sum?"),
    (lambda n: n / (n - 1), "is off by the factor n / (n - 1), where n is {}: look at the divisor"),
    (lambda n: (n - 1) / n, "is off by the factor (n - 1) / n, where n is {}: look at the divisor"),
    (lambda n: (n / (n - 1)) ** 0.5, "is off by the root of n / (n - 1), where n is {}: look at the divisor"),
    (lambda n: ((n - 1) / n) ** 0.5, "is off by the root of (n - 1) / n, where n is {}: look at the divisor"),
]


class _Pairs:
    """The actual and the expected array at one path, in each failing case."""

    def __init__(self, pairs: list[tuple[Array, Array]]) -> None:
        self.each = [(actual.astype(float), expected.astype(float)) for actual, expected in pairs]
        self.actual = np.concatenate([actual.ravel() for actual, _ in self.each])
        self.expected = np.concatenate([expected.ravel() for _, expected in self.each])

    def follow(self, rule: Callable[[Array], Any]) -> bool:
        return all(_same(actual, rule(expected)) for actual, expected in self.each)


def diagnose(failures: Sequence[Trial], lengths: Sequence[dict[str, int]]) -> str | None:
    """`lengths` holds, for each failure, the lengths of the axes of its inputs, by name."""
    by_path = [
        {found.path: found for found in trial.failure.differences} if isinstance(trial.failure, Wrong) else {}
        for trial in failures
    ]
    with np.errstate(all="ignore"):
        if swap := _swapped_parts(by_path):
            return swap
        for path in by_path[0]:
            if not all(path in found for found in by_path):
                continue
            for finding in _findings([found[path] for found in by_path], lengths):
                return f"{path} {finding}" + ("" if finding.endswith("?") else ".")
    return None


def _same(actual: Array, expected: Any) -> bool:
    expected = np.asarray(expected)
    return actual.shape == expected.shape and not mismatches(actual, expected, _EXACT).any()


def _real(value: Any) -> Array | None:
    numbers = as_numbers(value)
    usable = numbers is not None and numbers.dtype.kind != "c" and numbers.size <= _MAX_VALUES
    return numbers if usable else None


def _swapped_parts(by_path: list[dict[str, Difference]]) -> str | None:
    def holds(found: dict[str, Difference], here: str, there: str) -> bool:
        if here not in found or there not in found:
            return False
        actual, expected = _real(found[here].actual), _real(found[there].expected)
        return actual is not None and expected is not None and _same(actual, expected)

    paths = list(by_path[0])[:8]
    for index, first in enumerate(paths):
        for second in paths[index + 1 :]:
            if all(holds(found, first, second) and holds(found, second, first) for found in by_path):
                return f"{first} and {second} are swapped."
    return None


def _findings(found: list[Difference], lengths: Sequence[dict[str, int]]) -> Iterator[str]:
    """The most telling first."""
    if all(difference.actual is None for difference in found):
        yield "is None: is a `return` missing?"
    arrays = [(_real(difference.actual), _real(difference.expected)) for difference in found]
    usable = [
        (actual, expected) for actual, expected in arrays if actual is not None and expected is not None
    ]
    if len(usable) < len(found):
        return
    pairs = _Pairs(usable)
    if pairs.follow(np.transpose) and any(expected.ndim > 1 for _, expected in usable):
        yield "is transposed: its rows should be its columns"
    if not all(difference.wrong is not None for difference in found):
        yield from _shapes(pairs)
        return
    wrong = [difference.wrong for difference in found if difference.wrong is not None]
    yield from _not_finite(pairs)
    yield from _labels(pairs)
    yield from _arithmetic(pairs, lengths)
    yield from _order(pairs)
    yield from _imprecision(pairs, np.concatenate([mask.ravel() for mask in wrong]))
    yield from _places(wrong)


def _shapes(pairs: _Pairs) -> Iterator[str]:
    if any(actual.shape == expected.shape for actual, expected in pairs.each):
        return
    if all(_same(actual.ravel(), expected.ravel()) for actual, expected in pairs.each):
        yield "holds the right values, and only its shape is wrong"
    if any(expected.size == 0 for _, expected in pairs.each):
        return
    for reduce in (np.sum, np.mean):
        if pairs.follow(reduce):
            yield f"is the {reduce.__name__} of the right values, which should be returned one by one"
        if all(_same(expected, reduce(actual)) for actual, expected in pairs.each if actual.size):
            yield f"holds values whose {reduce.__name__} is the right answer"
    if all(actual.ndim == expected.ndim > 0 for actual, expected in pairs.each):
        for axis, unit in ((0, "entry"), (-1, "column")):
            for part, end in ((slice(1, None), "first"), (slice(-1), "last")):
                index = (part,) if axis == 0 else (..., part)
                if all(_same(actual, expected[index]) for actual, expected in pairs.each):
                    yield f"lacks its {end} {unit}, and is right otherwise"
                if all(_same(actual[index], expected) for actual, expected in pairs.each):
                    yield f"has an extra {end} {unit}, and is right otherwise"


def _not_finite(pairs: _Pairs) -> Iterator[str]:
    if all((np.isnan(actual) & ~np.isnan(expected)).any() for actual, expected in pairs.each):
        yield "holds NaN: look for 0 / 0, inf - inf, or the root or logarithm of a negative number"
    if all((np.isinf(actual) & np.isfinite(expected)).any() for actual, expected in pairs.each):
        yield "holds infinity: look for a division by zero, the logarithm of zero, or an overflow"


def _labels(pairs: _Pairs) -> Iterator[str]:
    labels = np.unique(pairs.expected)
    if pairs.expected.size < 6 or not np.isfinite(labels).all() or (labels != labels.round()).any():
        return
    if labels.size == 2 and pairs.follow(lambda expected: labels.sum() - expected):
        yield f"has the labels {labels[0]:g} and {labels[1]:g} swapped"
    for step, side in ((1, "high"), (-1, "low")):
        if labels.size > 1 and _same(pairs.actual, pairs.expected + step):
            yield f"is too {side} by one everywhere: look at where the counting starts"
    if labels.size == 2:
        given = [np.unique(pairs.actual[pairs.expected == label]) for label in labels]
        if given[0].size == given[1].size == 1 and given[0] != given[1]:
            yield (
                f"tells the classes apart, but calls them {given[0][0]:g} and {given[1][0]:g} "
                f"instead of {labels[0]:g} and {labels[1]:g}"
            )


def _arithmetic(pairs: _Pairs, lengths: Sequence[dict[str, int]]) -> Iterator[str]:
    actual, expected = pairs.actual, pairs.expected
    telling = np.isfinite(expected) & (expected != 0) & (actual != expected)
    if np.unique(expected[telling]).size < 2:  # one value fits any rule
        return
    if np.ptp(actual) == 0 and actual.size > 2:
        yield f"is always {actual[0]:g}, whatever the input"
    for transform, words in _TRANSFORMS:
        if _same(actual, transform(expected)) and np.isfinite(actual).any():
            yield words
    for bits in (8, 16, 32, 64) if (expected == expected.round()).all() else ():
        if np.abs(actual).max() <= 2.0**bits and not ((actual - expected) % 2.0**bits).any():
            yield f"has wrapped around, as {bits}-bit integers do; unsigned ones cannot go below zero"
    pivot = np.flatnonzero(telling)[np.abs(expected[telling]).argmax()]
    factor, offset = actual[pivot] / expected[pivot], actual[pivot] - expected[pivot]
    if abs(factor - 1) > 1e-4 and factor != 0 and _same(actual, expected * factor):
        yield f"is always {factor:.6g} times the right answer"
    if abs(factor - 1) > 1e-4 and _same(actual - offset, expected):
        yield f"is always too {'high' if offset > 0 else 'low'} by {abs(offset):.6g}"
    for name in lengths[0]:
        counts = [known.get(name, 0) for known in lengths]
        for rule, words in _FACTORS if min(counts) > 1 else ():
            if all(_same(a, e * rule(n)) for (a, e), n in zip(pairs.each, counts, strict=True)):
                yield words.format(name)
    yield from _case_by_case(pairs)


def _case_by_case(pairs: _Pairs) -> Iterator[str]:
    finite = np.isfinite(pairs.actual).all() and np.isfinite(pairs.expected).all()
    if (
        not finite
        or max(np.unique(e).size for _, e in pairs.each) < 3
        or _same(pairs.actual, pairs.actual[0] + 0 * pairs.actual)
    ):
        return
    if np.allclose(pairs.actual, pairs.expected, rtol=1e-4, atol=0):
        return
    if all(_same(a, e * (np.abs(a).sum() / np.abs(e).sum())) for a, e in pairs.each):
        yield "has the right proportions but the wrong scale: look at the normalizing factor"
    if all(_same(a - (a - e).mean(), e) for a, e in pairs.each):
        yield "is off by the same amount in every entry: a term that they all share is wrong or missing"


def _order(pairs: _Pairs) -> Iterator[str]:
    if np.unique(pairs.expected).size < 3 or any(expected.ndim == 0 for _, expected in pairs.each):
        return
    if any(pairs.follow(lambda expected, axis=axis: np.flip(expected, axis)) for axis in (0, -1)):  # type: ignore[misc]
        yield "holds the right values in reverse order"
    if all(
        _same(np.sort(actual, axis=None), np.sort(expected, axis=None)) for actual, expected in pairs.each
    ):
        yield "holds the right values in another order"


def _imprecision(pairs: _Pairs, wrong: Array) -> Iterator[str]:
    actual, expected = pairs.actual[wrong], pairs.expected[wrong]
    if not np.isfinite(actual).all() or not np.isfinite(expected).all():
        return
    for digits in range(1, 9):
        if np.unique(expected).size > 1 and np.array_equal(actual, expected.round(digits)):
            yield f"is the right answer rounded to {digits} decimal places; return it unrounded"
    if (error := (np.abs(actual - expected) / np.abs(expected)).max()) < 1e-3:
        yield (
            f"is close but imprecise, with a relative error of up to {error:.0e}: "
            "look for float32, a rounded constant, or a small number added for safety"
        )
    if (expected == expected.round()).all() and expected.size > 2 and np.unique(pairs.expected).size > 4:
        for step, side, cause in ((-1, "low", "cut off"), (1, "high", "rounded up")):
            if (actual == expected + step).all():
                yield f"is too {side} by exactly one wherever it is wrong: are fractions {cause}?"


def _places(wrong: list[Array]) -> Iterator[str]:
    if len({mask.ndim for mask in wrong}) > 1 or wrong[0].ndim not in (1, 2):
        return
    for axis, unit in enumerate(["entry"] if wrong[0].ndim == 1 else ["row", "column"]):
        lines = [np.asarray(mask.any(axis=1 - axis)) if mask.ndim == 2 else mask for mask in wrong]
        if len(lines) < 2 or max(map(len, lines)) < 2:
            continue
        if not any(line[1:].any() for line in lines):
            yield f"is wrong only in its first {unit}"
        if not any(line[:-1].any() for line in lines):
            yield f"is wrong only in its last {unit}"
        if max(map(len, lines)) > 3 and all(line[1:].all() and not line[0] for line in lines):
            yield f"is right in its first {unit}, and wrong in all that follow"
