"""Finds the most telling thing that is true of every failing public case of a check."""

from collections.abc import Iterator

import numpy as np

from grader.judge.examination import Finding
from grader.judge.feedback.conditions import conditions
from grader.judge.feedback.probes import Prober
from grader.judge.feedback.relations import relations
from grader.judge.feedback.snippet import named_arguments
from grader.judge.feedback.tendencies import tendencies
from grader.judge.suite import Suite
from grader.judge.trial import Trial


def diagnose(suite: Suite, finding: Finding, prober: Prober | None) -> str | None:
    """Without a prober, no more code is run."""
    if not finding.shown:
        return None
    trials = finding.public + finding.searched
    inputs = [_inputs(suite, trial) for trial in trials]
    failing = [named for named, trial in zip(inputs, trials, strict=True) if trial.failure]
    passing = [named for named, trial in zip(inputs, trials, strict=True) if not trial.failure]

    def candidates() -> Iterator[str]:
        yield from relations(finding.shown, failing)
        if prober and all(inputs) and all(_is_one_call(trial, finding.check.function) for trial in trials):
            yield from prober.probe(finding.check.function, trials, inputs)
        yield from conditions(failing, passing)
        yield from tendencies(finding.shown)

    with np.errstate(all="ignore"):
        return next(candidates(), None)


def _is_one_call(trial: Trial, function: str) -> bool:
    """Such as a probe can repeat: it passes arguments by position alone."""
    return [(step.target, step.kwargs) for step in trial.steps] == [(function, {})]


def _inputs(suite: Suite, trial: Trial) -> dict[str, object]:
    return named_arguments(suite, trial.steps[0]) if trial.steps else {}
