"""Says how a wrong result relates to the right one. Whatever it says is true of every failing case given."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from grader.judge.compare import Array, Difference
from grader.judge.feedback.pairs import Pairs, at_each_path, by_path, paired, real, same
from grader.judge.trial import Trial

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


def relations(failures: Sequence[Trial], inputs: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    """Those that give the wrong result exactly, the most telling first."""
    yield from _swapped_parts(by_path(failures))
    yield from at_each_path(failures, lambda found: _findings(found, list(map(_lengths, inputs))))


def _lengths(inputs: Mapping[str, Any]) -> dict[str, int]:
    return {
        f"{name}.shape[{axis}]" if value.ndim > 1 else f"len({name})": length
        for name, value in inputs.items()
        if isinstance(value, np.ndarray)
        for axis, length in enumerate(value.shape)
    }


def _swapped_parts(cases: list[dict[str, Difference]]) -> Iterator[str]:
    def holds(found: dict[str, Difference], here: str, there: str) -> bool:
        if here not in found or there not in found:
            return False
        actual, expected = real(found[here].actual), real(found[there].expected)
        return actual is not None and expected is not None and same(actual, expected)

    paths = list(cases[0])[:8]
    for index, first in enumerate(paths):
        for second in paths[index + 1 :]:
            if all(holds(found, first, second) and holds(found, second, first) for found in cases):
                yield f"{first} and {second} are swapped."


def _findings(found: list[Difference], lengths: Sequence[dict[str, int]]) -> Iterator[str]:
    if all(difference.actual is None for difference in found):
        yield "is None: is a `return` missing?"
    if (pairs := paired(found)) is None or pairs.follow(np.asarray):  # then only the type is wrong
        return
    if pairs.follow(np.transpose):
        yield "is transposed: its rows should be its columns"
    if not all(difference.wrong is not None for difference in found):
        yield from _shapes(pairs)
        return
    yield from _not_finite(pairs)
    yield from _labels(pairs)
    yield from _arithmetic(pairs, lengths)
    yield from _order(pairs)


def _shapes(pairs: Pairs) -> Iterator[str]:
    if any(actual.shape == expected.shape for actual, expected in pairs.each):
        return
    if all(same(actual.ravel(), expected.ravel()) for actual, expected in pairs.each):
        yield "holds the right values, and only its shape is wrong"
    if any(expected.size == 0 for _, expected in pairs.each):
        return
    for reduce in (np.sum, np.mean) if any(np.ptp(e) > 0 or e.size == 1 for _, e in pairs.each) else ():
        if pairs.follow(reduce):
            yield f"is the {reduce.__name__} of the right values, which should be returned one by one"
        if all(actual.size and same(expected, reduce(actual)) for actual, expected in pairs.each):
            yield f"holds values whose {reduce.__name__} is the right answer"
    if all(actual.ndim == expected.ndim > 0 for actual, expected in pairs.each):
        for axis, unit in ((0, "entry"), (-1, "column")):
            for part, end in ((slice(1, None), "first"), (slice(-1), "last")):
                index = (part,) if axis == 0 else (..., part)
                if all(same(actual, expected[index]) for actual, expected in pairs.each):
                    yield f"lacks its {end} {unit}, and is right otherwise"
                if all(same(actual[index], expected) for actual, expected in pairs.each):
                    yield f"has an extra {end} {unit}, and is right otherwise"


def _not_finite(pairs: Pairs) -> Iterator[str]:
    if all((np.isnan(actual) & ~np.isnan(expected)).any() for actual, expected in pairs.each):
        yield "holds NaN: look for 0 / 0, inf - inf, or the root or logarithm of a negative number"
    if all((np.isinf(actual) & np.isfinite(expected)).any() for actual, expected in pairs.each):
        yield "holds infinity: look for a division by zero, the logarithm of zero, or an overflow"


def _labels(pairs: Pairs) -> Iterator[str]:
    labels = np.unique(pairs.expected)
    if pairs.expected.size < 6 or not np.isfinite(labels).all() or (labels != labels.round()).any():
        return
    if labels.size == 2 and pairs.follow(lambda expected: labels.sum() - expected):
        yield f"has the labels {labels[0]:g} and {labels[1]:g} swapped"
    for step, side in ((1, "high"), (-1, "low")):
        if labels.size > 1 and same(pairs.actual, pairs.expected + step):
            yield f"is too {side} by one everywhere: look at where the counting starts"
    if labels.size == 2:
        given = [np.unique(pairs.actual[pairs.expected == label]) for label in labels]
        if given[0].size == given[1].size == 1 and given[0] != given[1]:
            yield (
                f"tells the classes apart, but calls them {given[0][0]:g} and {given[1][0]:g} "
                f"instead of {labels[0]:g} and {labels[1]:g}"
            )


def _arithmetic(pairs: Pairs, lengths: Sequence[dict[str, int]]) -> Iterator[str]:
    actual, expected = pairs.actual, pairs.expected
    telling = np.isfinite(expected) & (expected != 0) & (actual != expected)
    if np.unique(expected[telling]).size < 2:  # one value fits any rule
        return
    if np.ptp(actual) == 0 and actual.size > 2:
        yield f"is nothing but {actual[0]:g} in every failing example"
    for transform, words in _TRANSFORMS:
        if same(actual, transform(expected)) and np.isfinite(actual).any():
            yield words
    for bits in (8, 16, 32, 64) if (expected == expected.round()).all() else ():
        if np.abs(actual).max() <= 2.0**bits and not ((actual - expected) % 2.0**bits).any():
            yield f"has wrapped around, as {bits}-bit integers do; unsigned ones cannot go below zero"
    pivot = np.flatnonzero(telling)[np.abs(expected[telling]).argmax()]
    factor, offset = actual[pivot] / expected[pivot], actual[pivot] - expected[pivot]
    if abs(factor - 1) > 1e-4 and factor != 0 and same(actual, expected * factor):
        yield f"is always {factor:.6g} times the right answer"
    if abs(factor - 1) > 1e-4 and same(actual - offset, expected):
        yield f"is always too {'high' if offset > 0 else 'low'} by {abs(offset):.6g}"
    for name in lengths[0]:
        counts = [known.get(name, 0) for known in lengths]
        for rule, words in _FACTORS if min(counts) > 1 else ():
            if all(same(a, e * rule(n)) for (a, e), n in zip(pairs.each, counts, strict=True)):
                yield words.format(name)
    yield from _case_by_case(pairs)


def _case_by_case(pairs: Pairs) -> Iterator[str]:
    finite = np.isfinite(pairs.actual).all() and np.isfinite(pairs.expected).all()
    if (
        not finite
        or max(np.unique(e).size for _, e in pairs.each) < 3
        or same(pairs.actual, np.full_like(pairs.actual, pairs.actual[0]))
    ):
        return
    if np.allclose(pairs.actual, pairs.expected, rtol=1e-4, atol=0):
        return
    if all(same(a, e * (np.abs(a).sum() / np.abs(e).sum())) for a, e in pairs.each):
        yield "has the right proportions but the wrong scale: look at the normalizing factor"
    for axis, unit in ((0, "column"), (1, "row")):
        if all(e.ndim == 2 for _, e in pairs.each) and max(e.shape[axis] for _, e in pairs.each) > 2:
            scales = [
                np.abs(a).sum(axis, keepdims=True) / np.abs(e).sum(axis, keepdims=True) for a, e in pairs.each
            ]
            if all(same(a, e * scale) for (a, e), scale in zip(pairs.each, scales, strict=True)):
                yield f"is right up to a factor for each {unit}: look at how each is scaled"
    if all(same(a - (a - e).mean(), e) for a, e in pairs.each):
        yield "is off by the same amount in every entry: a term that they all share is wrong or missing"


def _order(pairs: Pairs) -> Iterator[str]:
    if np.unique(pairs.expected).size < 3 or any(expected.ndim == 0 for _, expected in pairs.each):
        return
    if any(pairs.follow(functools.partial(np.flip, axis=axis)) for axis in (0, -1)):
        yield "holds the right values in reverse order"
    if all(same(np.sort(actual, axis=None), np.sort(expected, axis=None)) for actual, expected in pairs.each):
        yield "holds the right values in another order"
