"""Compares a class: ranked pairs, clusters, the distribution of scores, and matches with the reference."""

import multiprocessing
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from grader.similarity.fragments import Unit, all_fragments, units_of
from grader.similarity.index import Index
from grader.similarity.leaks import reference_scores
from grader.similarity.matches import Match, link
from grader.similarity.sources import Version
from grader.similarity.supplied import handed_out, without, work_is_in_functions
from grader.text import printable
from sandbox import kernel

_LEAST_SCORE = 0.001
_LEAST_REFERENCE_SCORE = 0.3
_LEAST_NOTABLE, _MOST_NOTABLE = 0.5, 0.8
_BINS = 20
_VERSIONS_PER_PROCESS = 50


@dataclass(frozen=True)
class Pair:
    """The most similar versions of two people. With the reference, `b` is the reference."""

    a: Version
    b: Version
    score: float


@dataclass(frozen=True)
class Problem:
    version: Version
    message: str


@dataclass(frozen=True)
class Comparison:
    pairs: Sequence[Pair]  # best first; only each person's nearest others
    notable: float  # the score from which a pair stands out in this class
    clusters: Sequence[Sequence[str]]  # people joined by notable pairs, the best pair's cluster first
    best: Mapping[str, float]  # each current person's highest score
    reference: Sequence[Pair]  # best first; those well beyond what independent solutions share with it
    supplied: Sequence[str]  # functions that were taken for handed out, and ignored
    problems: Sequence[Problem]
    _units: Mapping[Version, Sequence[Unit]] = field(repr=False)
    _reference_units: Mapping[Version, Sequence[Unit]] = field(repr=False)
    _index: Index = field(repr=False)

    @property
    def distribution(self) -> list[int]:
        """How many people have their best score in each of twenty equal steps from 0 to 1."""
        return [int(count) for count in np.histogram(list(self.best.values()), _BINS, (0, 1))[0]]

    def matches(self, pair: Pair) -> list[Match]:
        """For one of `pairs` or of `reference`."""
        if pair.b in self._units:
            return link(self._units[pair.a], self._units[pair.b], self._index.weights)
        ours, theirs = self._reference_units[pair.a], self._reference_units[pair.b]
        return link(ours, theirs, lambda fragments: np.ones(len(fragments)))


def compare(
    versions: Sequence[Version],
    *,
    templates: Sequence[Version] = (),
    reference: Version | None = None,
    jobs: int = 1,
) -> Comparison:
    """Give each person's versions oldest first: of equally similar ones, the earliest are reported.

    More than one job forks, which a daemonic or threaded caller must not ask for.
    """
    parsed = _parse(versions, jobs)
    problems = [Problem(v, printable(p)) for v, (_, own) in zip(versions, parsed, strict=True) for p in own]
    everything = {version: units for version, (units, _) in zip(versions, parsed, strict=True)}

    template = [unit for t in templates for dead in (True, False) for unit in units_of(t, keep_dead=dead)[0]]
    supplied = handed_out({version.person: units for version, units in everything.items()}.values())
    given = all_fragments([*template, *supplied])
    own = {version: without(units, given) for version, units in everything.items()}
    skip_drivers = work_is_in_functions({version.person: units for version, units in own.items()}.values())
    own = {v: [unit for unit in units if not (skip_drivers and unit.is_driver)] for v, units in own.items()}

    numbers = {person: n for n, person in enumerate(dict.fromkeys(v.person for v in versions))}
    index = Index(list(own.values()), [numbers[version.person] for version in versions])
    scores = index.scores([version.current for version in versions])
    pairs = _ranked(
        [Pair(versions[a], versions[b], score) for a, b, score in scores if score >= _LEAST_SCORE]
    )
    best = {version.person: 0.0 for version in versions if version.current}
    for pair in pairs:
        for person in best.keys() & (pair.a.person, pair.b.person):
            best[person] = max(best[person], pair.score)

    leaks: list[Pair] = []
    against: dict[Version, Sequence[Unit]] = {}
    if reference:
        # What most people have word for word may be the leak itself, so a template has the last word.
        units = without(units_of(reference)[0], all_fragments(template or supplied))
        units = [unit for unit in units if not unit.is_driver] or units
        against = {**everything, reference: units}
        found = zip(versions, reference_scores(units, list(everything.values())).tolist(), strict=True)
        leaks = _ranked(
            [Pair(v, reference, s) for v, s in found if v.current and s >= _LEAST_REFERENCE_SCORE]
        )

    notable = _notable(list(best.values()))
    names = sorted({unit.name for unit in supplied})
    return Comparison(
        pairs, notable, _clusters(pairs, notable), best, leaks, names, problems, own, against, index
    )


def _parse(versions: Sequence[Version], jobs: int) -> list[tuple[list[Unit], list[str]]]:
    count = min(jobs, len(versions) // _VERSIONS_PER_PROCESS)
    if count < 2:
        return [units_of(version) for version in versions]
    with ProcessPoolExecutor(
        count, multiprocessing.get_context("fork"), kernel.die_with, (os.getpid(),)
    ) as pool:
        return list(pool.map(units_of, versions, chunksize=20))


def _ranked(pairs: list[Pair]) -> list[Pair]:
    """The best of each two people's pairs."""
    best: dict[frozenset[str], Pair] = {}
    for pair in sorted(pairs, key=lambda pair: -pair.score):
        best.setdefault(frozenset((pair.a.person, pair.b.person)), pair)
    return list(best.values())


def _notable(best: Sequence[float]) -> float:
    """Chance agreement grows with the class. It is read from the lower half, which copies do not reach."""
    low, middle = np.quantile(best or [0], [0.1, 0.4])
    return float(np.clip(middle + 2.5 * (middle - low), _LEAST_NOTABLE, _MOST_NOTABLE))


def _clusters(pairs: Sequence[Pair], notable: float) -> list[list[str]]:
    cluster_of: dict[str, list[str]] = {}
    for pair in pairs:
        if pair.score < notable:
            break
        both = (cluster_of.setdefault(version.person, [version.person]) for version in (pair.a, pair.b))
        small, large = sorted(both, key=len)
        if small is not large:
            large += small
            cluster_of.update(dict.fromkeys(small, large))
    return [sorted(cluster) for cluster in {id(cluster): cluster for cluster in cluster_of.values()}.values()]
