"""Weighs fragments by rarity, and finds each person's nearest others without visiting all pairs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from grader.similarity.fragments import Floats, Integers, Unit, distinct, joined

_COMMON = 0.3  # what this share of the others have counts for nothing
_LOOKUPS = 1500  # index entries that are read for one function
_NEIGHBOURS = 20
_STRICTNESS = 1.5  # a function that is half shared keeps a third of that weight
_FULL_SHARE = 0.25  # of a solution's weight: sharing that much scores 1 - 1/e
_LEAST_SCALE = 12.0  # so that a few shared lines never score high, however little else there is


class Index:
    """People and versions are numbers here. Rarity counts people, so uploading often changes nothing."""

    def __init__(self, versions: Sequence[Sequence[Unit]], owners: Sequence[int]) -> None:
        self._owners = owners
        self._versions_of: list[list[int]] = [[] for _ in range(max(owners, default=-1) + 1)]
        for version, owner in enumerate(owners):
            self._versions_of[owner].append(version)
        hashes = [joined(unit.fragments for unit in units) for units in versions]
        self._hashes, numbers = np.unique(joined(hashes), return_inverse=True)
        # For each version, the fragments of one function after another, and where each function starts.
        self._fragments = np.split(numbers, np.cumsum([len(own) for own in hashes])[:-1])
        self._starts = [np.cumsum([0, *(len(u.fragments) for u in units)])[:-1] for units in versions]

        held = [distinct(joined(self._fragments[v] for v in own)) for own in self._versions_of]
        self._counts = np.bincount(joined(held), minlength=len(self._hashes))
        holders = np.repeat(np.arange(len(held)), [len(own) for own in held])
        self._holders = holders[np.argsort(joined(held), kind="stable")]
        self._offsets = np.cumsum(self._counts) - self._counts
        self._weights = _rarity(self._counts, sum(len(own) > 0 for own in held))

        self._shares = [self._spread(own) for own in self._fragments]
        self._totals = [np.add.reduceat(w, at) for w, at in zip(self._shares, self._starts, strict=False)]
        self._sums = [float(totals.sum()) for totals in self._totals]
        self._typical = float(np.median([total for total in self._sums if total] or [0]))

    def weights(self, hashes: Integers) -> Floats:
        return self._weights[np.searchsorted(self._hashes, hashes)]

    def scores(self, current: Sequence[bool]) -> Iterator[tuple[int, int, float]]:
        """Versions of near people, at least one of the two current, with a score from 0 to 1."""
        near: dict[int, set[int]] = defaultdict(set)
        for version, person in enumerate(self._owners):
            for other in self._neighbours(version) if current[version] else ():
                near[person].add(other)
                near[other].add(person)
        one_way: dict[tuple[int, int], float] = {}
        for b, person in enumerate(self._owners):
            theirs = (a for other in sorted(near[person]) for a in self._versions_of[other])
            others = [a for a in theirs if (current[a] or current[b]) and self._sums[a] and self._sums[b]]
            for a, evidence in zip(others, self._found_in(b, others), strict=True):
                if a > b:
                    one_way[b, a] = evidence
                else:
                    yield a, b, self._score(a, b, (evidence + one_way.pop((a, b))) / 2)

    def _spread(self, fragments: Integers) -> Floats:
        """A fragment counts once, however many of the version's functions repeat it."""
        _, which, repeats = np.unique(fragments, return_inverse=True, return_counts=True)
        return self._weights[fragments] / repeats[which]

    def _neighbours(self, version: int) -> list[int]:
        """Those who have most of the rarest fragments of each function. The lookups are bounded."""
        probes = []
        for own in np.split(self._fragments[version], self._starts[version][1:]):
            own = own[(self._counts[own] > 1) & (self._weights[own] > 0)]
            own = own[np.argsort(self._counts[own], kind="stable")]
            probes.append(own[np.cumsum(self._counts[own]) - self._counts[own] < _LOOKUPS])
        fragments = distinct(joined(probes))
        counts = self._counts[fragments]
        entries = np.repeat(self._offsets[fragments] - np.cumsum(counts) + counts, counts)
        holders = self._holders[entries + np.arange(len(entries))]
        shared = np.bincount(holders, np.repeat(self._weights[fragments], counts), len(self._versions_of))
        shared[self._owners[version]] = 0
        found = np.flatnonzero(shared)
        if len(found) > _NEIGHBOURS:
            found = found[np.argpartition(-shared[found], _NEIGHBOURS)[:_NEIGHBOURS]]
        return [int(person) for person in found]

    def _found_in(self, version: int, others: Sequence[int]) -> list[float]:
        """How much of each other version is in this one.

        A function's shared weight is discounted by the part that is not shared. Independent solutions meet
        here and there in every function; a copy, even of one function, agrees throughout it.
        """
        if not others:
            return []
        has = np.zeros(len(self._hashes), bool)
        has[self._fragments[version]] = True
        found = has[joined(self._fragments[o] for o in others)]
        found_weights = found * np.concatenate([self._shares[o] for o in others])
        offsets = np.cumsum([0, *(len(self._fragments[o]) for o in others)])[:-1]
        sizes = [len(self._starts[o]) for o in others]
        starts = joined(self._starts[o] for o in others) + np.repeat(offsets, sizes)
        shared = np.add.reduceat(found_weights, starts)
        totals = np.concatenate([self._totals[o] for o in others])
        evidence = shared * (shared / np.maximum(totals, 1e-9)) ** _STRICTNESS
        return [float(total) for total in np.add.reduceat(evidence, np.cumsum([0, *sizes])[:-1])]

    def _score(self, a: int, b: int, evidence: float) -> float:
        size = (self._typical * min(self._sums[a], self._sums[b])) ** 0.5
        return -float(np.expm1(-evidence / max(_FULL_SHARE * size, _LEAST_SCALE)))


def _rarity(counts: Integers, people: int) -> Floats:
    """1 for what only two people have, falling with the logarithm of their number to 0 for what is common."""
    common = max(2, min(4, people - 1), _COMMON * people)
    weights: Floats = np.maximum(0, 1 - np.log(np.maximum(counts - 1, 1)) / np.log(common))
    return weights
