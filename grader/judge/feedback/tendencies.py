"""Weaker statements about wrong values: where they are, how far off, and in which direction."""

from collections.abc import Iterator, Sequence

import numpy as np

from grader.judge.compare import Array, Difference
from grader.judge.feedback.pairs import Pairs, at_each_path, paired
from grader.judge.trial import Trial


def tendencies(failures: Sequence[Trial]) -> Iterator[str]:
    """Of the first wrong part alone: later ones are often wrong only because it is."""
    return at_each_path(failures, _tendencies, parts=1)


def _tendencies(found: list[Difference]) -> Iterator[str]:
    wrong = [difference.wrong for difference in found if difference.wrong is not None]
    if len(wrong) < len(found) or (pairs := paired(found)) is None:
        return
    anywhere = np.concatenate([mask.ravel() for mask in wrong])
    yield from _imprecision(pairs, anywhere)
    for axis, unit in ((None, "it"), (0, "each column"), (-1, "each row")):
        if (
            all(
                e.ndim > (axis is not None)
                and np.allclose(e.sum(axis), 1)
                and not np.allclose(a.sum(axis), 1)
                for a, e in pairs.each
            )
            and (pairs.expected % 1).any()
        ):
            yield f"is not normalized: {unit} should add up to 1"
    labels = np.unique(pairs.expected)
    two_valued = labels.size == 2 and pairs.expected.size > 8
    if two_valued and not any(np.isin(a, labels).all() for a, _ in pairs.each):
        yield f"should hold only the values {labels[0]:g} and {labels[1]:g}"
    yield from _places(wrong)
    errors = (pairs.actual - pairs.expected)[anywhere]
    for sign, side in ((1, "high"), (-1, "low")):
        if errors.size >= 6 and len(found) > 1 and (sign * errors > 0).all():
            by = " by exactly 1" if (sign * errors == 1).all() else ""
            yield f"is too {side}{by} wherever it is wrong"


def _imprecision(pairs: Pairs, wrong: Array) -> Iterator[str]:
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


def _places(wrong: list[Array]) -> Iterator[str]:
    if len({mask.ndim for mask in wrong}) > 1 or wrong[0].ndim not in (1, 2):
        return
    for axis, unit in enumerate(["entry"] if wrong[0].ndim == 1 else ["row", "column"]):
        lines = [np.asarray(mask.any(axis=1 - axis)) if mask.ndim == 2 else mask for mask in wrong]
        if sum(map(len, lines)) < len(lines) + 3 or len(lines) < 3:  # it could be chance
            continue
        if len(places := {int(index) for line in lines for index in np.flatnonzero(line)}) == 1:
            yield f"is wrong only in {unit} {places.pop()}, counting from 0"
        if not any(line[:-1].any() for line in lines):
            yield f"is wrong only in its last {unit}"
        if max(map(len, lines)) > 3 and all(line[1:].all() and not line[0] for line in lines):
            yield f"is right in its first {unit}, and wrong in all that follow"
