"""Looks for a small public input that fails, for code that so far fails only on hidden ones."""

import time

from grader.judge.check import Check
from grader.judge.program import Program
from grader.judge.trial import Trial
from grader.judge.trying import failed, try_cases

_DRAWS = 8  # at a time
_ROUNDS = 3
_PATIENCE = 1.0  # seconds


def find_counterexample(program: Program, check: Check) -> list[Trial]:
    """The trials of the first batch with a failure, or none.

    The inputs come from the check's own draw at all of its sizes, so whatever a hidden case can be,
    one of these can be too. Nothing about the hidden failure steers the search.
    """
    give_up = time.monotonic() + _PATIENCE
    for batch in range(_ROUNDS):
        for size in sorted({*check.public, *check.hidden}):
            draws = (program.suite.drawn(check, f"search/{size}/{batch}/{i}", size) for i in range(_DRAWS))
            trials = try_cases(program, check, [case for cases in draws for case in cases])
            if failed(trials):
                return trials
            if time.monotonic() > give_up:
                return []
    return []
