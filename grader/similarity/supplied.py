"""Tells the students' own work from code that they were given, also when there is no template."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from grader.similarity.fragments import Integers, Unit

_LEAST_UNTOUCHED = 0.6  # of those who have a function of that name
_LEAST_AGREEMENT = 0.1  # the chance that two of them have the same edition
_FEWEST_WITNESSES = 4
_LEAST_WORK = 30  # fragments


def handed_out(people: Collection[Sequence[Unit]]) -> list[Unit]:
    """Functions that come in a few editions, each word for word the same among its owners.

    Rarity cannot find these: one year's edition of a helper may belong to two people in the whole folder.
    What gives it away is that hardly anybody has a wording of their own under that name.
    """
    # Copies of a whole file are one witness.
    files = {frozenset(u.form for u in units if not u.is_driver): units for units in reversed([*people])}
    scripts = [units for units in people if all(unit.is_driver for unit in units)]
    by_name: dict[str, list[Unit]] = defaultdict(list)
    for units in [*(units for forms, units in files.items() if forms), *scripts]:
        for name, unit in {unit.name: unit for unit in units if unit.text}.items():
            by_name[name].append(unit)
    found = []
    for namesakes in by_name.values():
        texts = Counter((unit.form, unit.text) for unit in namesakes)
        editions = {unit.form: unit for unit in namesakes if texts[unit.form, unit.text] > 1}
        sizes = Counter(unit.form for unit in namesakes if unit.form in editions)
        owners = len(namesakes)
        if (
            sizes.total() >= _LEAST_UNTOUCHED * owners
            and sum(size * (size - 1) for size in sizes.values()) >= _LEAST_AGREEMENT * owners * (owners - 1)
            and (sizes.total() >= _FEWEST_WITNESSES or 2 * owners < len(files))
        ):
            # A helper has no long tail of editions; a short exercise has, and its oddities are evidence.
            found += [editions[form] for form, size in sizes.items() if size >= 0.02 * owners]
    return found


def without(units: Sequence[Unit], given: Integers) -> list[Unit]:
    """`given` must be sorted."""
    if not len(given):
        return list(units)
    kept = []
    for unit in units:
        own = given.take(np.searchsorted(given, unit.fragments), mode="clip") != unit.fragments
        if own.any():
            kept.append(replace(unit, fragments=unit.fragments[own], lines=unit.lines[own]))
    return kept


def work_is_in_functions(people: Collection[Sequence[Unit]]) -> bool:
    """If so, drivers only show the work off, and are mostly somebody else's. If not, they are the work."""
    sizes = [sum(len(u.fragments) for u in units if not u.is_driver) for units in people if units]
    return bool(sizes) and statistics.median_high(sizes) >= _LEAST_WORK
