"""Decides whether a function is vectorized: whether the lines it runs grow in number with the samples.

Counts do not depend on the machine's load, as times do. A time appears only in the wording.
"""

import copy
import functools
import time
from dataclasses import dataclass

import msgspec

from grader.judge.cases import Case
from grader.judge.check import Check
from grader.judge.program import Program
from grader.judge.suite import Suite
from sandbox import requests
from sandbox.codec import Handle
from sandbox.facts import Returned

SMALL, LARGE = 16, 64
_MIN_GROWTH = (LARGE - SMALL) // 2
_Counts = dict[tuple[str, int], tuple[int, int]]  # by line: its runs, and its calls into libraries


@dataclass(frozen=True)
class Loop:
    line: tuple[str, int] | None  # None if the lines could not be counted
    count: int = 0
    disguised: bool = False  # the line ran once, but had a function called this many times
    slowdown: float = 0


def find_loop(program: Program, check: Check) -> Loop | None:
    large, questions = _probe(program.suite, check)
    if program.begin(check.function, hidden=False):
        return Loop(None)
    try:
        before, after = map(_counts, list(program.ask(questions)))
    except ValueError, TypeError:  # a call failed, or the counts are not counts
        return Loop(None)
    growth = {
        (line, kind): counts[kind] - before.get(line, (0, 0))[kind]
        for line, counts in after.items()
        for kind in (0, 1)
    }
    if sum(map(sum, after.values())) - sum(map(sum, before.values())) < _MIN_GROWTH:
        return None
    repeated = {key: grown for key, grown in growth.items() if key[1] == 0 and grown >= _MIN_GROWTH} or growth
    # Of a loop's head and body, which run about as often, the head comes out on top.
    line, kind = max(repeated, key=repeated.__getitem__)
    return Loop(line, after[line][kind], kind == 1, _slowdown(program, check, large))


def _counts(outcome: object) -> _Counts:
    if not isinstance(outcome, Returned):
        raise ValueError
    rows = msgspec.convert(outcome.value, list[tuple[str, int, int, int]])
    return {(file, line): (ran, called) for file, line, ran, called in rows}


@functools.lru_cache(maxsize=1024)
def _probe(suite: Suite, check: Check) -> tuple[Case, list[bytes]]:
    # One stream for both sizes, so that what is drawn before the samples, such as a dimension, is the same.
    cases = [suite.drawn(check, "growth", size)[0] for size in (SMALL, LARGE)]
    return cases[1], [
        requests.count_lines(Handle(check.function), case.args, seed=case.seed) for case in cases
    ]


def _slowdown(program: Program, check: Check, case: Case) -> float:
    match list(program.ask([requests.measure(Handle(check.function), case.args, seed=case.seed)])):
        case [Returned(float(seconds))] if 0 < seconds < 1000:
            return seconds / _reference_seconds(program.suite, check, case)
    return 0


@functools.lru_cache(maxsize=1024)
def _reference_seconds(suite: Suite, check: Check, case: Case) -> float:
    def once() -> float:
        args = copy.deepcopy(case.args)
        start = time.perf_counter()
        suite.reference[check.function](*args)
        return time.perf_counter() - start

    return min(once() for _ in range(3))
