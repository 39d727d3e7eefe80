"""Compares with the reference. Rarity plays no part: a leaked solution that many copied is not rare."""

from collections.abc import Sequence

import numpy as np

from grader.similarity.fragments import Floats, Unit, all_fragments, joined

_INDEPENDENT_BELOW = 0.7  # of the reference's fragments
_LEAST_SCALE = 30  # fragments: a reference with less of its own has only one way to be written


def reference_scores(reference: Sequence[Unit], versions: Sequence[Sequence[Unit]]) -> Floats:
    """0 for as much of the reference as independent solutions have, function by function; 1 for all of it."""
    if not reference or not versions:
        return np.zeros(len(versions))
    fragments = joined(unit.fragments for unit in reference)
    sizes = np.array([len(unit.fragments) for unit in reference])
    has = np.array([np.isin(fragments, all_fragments(units)) for units in versions])
    shared = np.add.reduceat(has, np.cumsum(sizes) - sizes, axis=1, dtype=np.int64)
    share = shared.sum(axis=1) / sizes.sum()
    independent = shared[(share > 0) & (share < _INDEPENDENT_BELOW)]
    usual = np.median(independent, axis=0) if len(independent) else np.zeros(len(sizes))
    beyond = np.maximum(shared - usual, 0).sum(axis=1)
    scores: Floats = beyond / max((sizes - usual).sum(), _LEAST_SCALE)
    return scores
