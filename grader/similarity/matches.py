"""Links the lines of two versions that hold the same fragments, for a side-by-side view."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from grader.similarity.fragments import Floats, Integers, Unit

_GAP = 2  # lines that may lie between two parts of one match
_LEAST_WEIGHT = 0.5


@dataclass(frozen=True)
class Span:
    source: int  # its place in `Version.sources`
    function: str
    first: int  # lines of `Source.text`, from 1, both included
    last: int


@dataclass(frozen=True)
class Match:
    a: Span
    b: Span
    weight: float  # a fragment that nobody else has adds 1


def link(ours: Sequence[Unit], theirs: Sequence[Unit], weigh: Callable[[Integers], Floats]) -> list[Match]:
    """Heaviest first. Each fragment counts once, between the two functions that have most in common."""
    overlaps = []
    for a in ours:
        for b in theirs:
            shared, in_a, in_b = np.intersect1d(a.fragments, b.fragments, True, return_indices=True)
            overlaps.append((weigh(shared), shared, a, b, a.lines[in_a].tolist(), b.lines[in_b].tolist()))
    overlaps.sort(key=lambda overlap: -overlap[0].sum())
    used: set[int] = set()
    matches: list[Match] = []
    for weights, shared, a, b, lines_a, lines_b in overlaps:
        links: dict[tuple[Span, Span], float] = defaultdict(float)
        for weight, fragment, at_a, at_b in zip(weights, shared.tolist(), lines_a, lines_b, strict=True):
            if weight and fragment not in used:
                used.add(fragment)
                links[Span(a.source, a.name, *at_a), Span(b.source, b.name, *at_b)] += float(weight)
        matches += _merged([Match(*spans, weight) for spans, weight in links.items()])
    return sorted((m for m in matches if m.weight >= _LEAST_WEIGHT), key=lambda match: -match.weight)


def _merged(pending: list[Match]) -> list[Match]:
    merged: list[Match] = []
    while pending:
        match = pending.pop()
        if near := next((m for m in merged if _touch(m.a, match.a) and _touch(m.b, match.b)), None):
            merged.remove(near)
            pending.append(
                Match(_cover(near.a, match.a), _cover(near.b, match.b), near.weight + match.weight)
            )
        else:
            merged.append(match)
    return merged


def _touch(one: Span, other: Span) -> bool:
    return max(one.first, other.first) - min(one.last, other.last) <= _GAP + 1


def _cover(one: Span, other: Span) -> Span:
    return replace(one, first=min(one.first, other.first), last=max(one.last, other.last))
