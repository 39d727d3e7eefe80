"""Mixes independent solutions and copies into a class whose truth is known."""

import random
from dataclasses import dataclass

from benchmarks.copying import students
from benchmarks.copying.disguises import MECHANICAL, REWRITING, disguised, transplanted

KINDS = ["renamed", "stacked", "rewritten", "two functions", "one function"]


@dataclass(frozen=True)
class Class:
    files: dict[str, str]
    copies: dict[frozenset[str], str]  # a copy and its source -> the kind of copy
    family: dict[str, str]  # a copy -> its source; two copies of one source are neither hit nor false


def make_class(size, seed, copied=0.2):
    rng = random.Random(f"{size}/{seed}")
    count = round(size * copied)
    files = {f"s{n}": students.independent(rng, rng.randrange(students.YEARS)) for n in range(size - count)}
    originals, copies, family = list(files), {}, {}
    for n in range(count):
        source, kind, name = rng.choice(originals), KINDS[(n + seed) % len(KINDS)], f"s{len(files)}"
        files[name] = copy(files[source], kind, rng)
        copies[frozenset((source, name))], family[name] = kind, source
    return Class(files, copies, family)


def copy(text, kind, rng):
    stacked = [disguise for disguise in MECHANICAL if rng.random() < 0.8]
    if kind == "renamed":
        return disguised(text, rng, [])
    if kind == "stacked":
        return disguised(text, rng, stacked)
    if kind == "rewritten":
        return disguised(text, rng, [*REWRITING, *stacked])
    names = rng.sample(list(students.GRADED), 2 if kind == "two functions" else 1)
    host = students.independent(rng, rng.randrange(students.YEARS))
    return disguised(transplanted(text, host, names), rng, stacked, only=names)
