"""Runs checks against a program and gathers the facts, in the order that keeps hidden inputs hidden."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.judge.check import Check
from grader.judge.loops import Loop, find_loop
from grader.judge.program import Program
from grader.judge.search import find_counterexample
from grader.judge.trial import Trial
from grader.judge.trying import failed, try_cases
from sandbox.facts import Cause, Outcome, Stopped

CUT_SHORT = Stopped(Cause.CPU, "after an earlier failure")


@dataclass
class Finding:
    check: Check
    public: list[Trial]
    hidden: Trial | None = None  # the first hidden case to fail; they are tried once the public ones pass
    searched: list[Trial] = field(default_factory=list)
    loop: Loop | None = None

    @property
    def shown(self) -> list[Trial]:
        """The failures that a student may see."""
        return failed(self.public + self.searched)


class _Hurried:
    """Gives each call a glance, in place of the time limit."""

    def __init__(self, program: Program) -> None:
        self.suite, self.begin, self.take_output = program.suite, program.begin, program.take_output
        self._glance = program.glance

    def ask(self, questions: Sequence[bytes]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        for outcome in map(self._glance, questions):
            if isinstance(outcome, Stopped):
                return [*outcomes, CUT_SHORT if outcome.cause in (Cause.CPU, Cause.WALL) else outcome]
            outcomes.append(outcome)
        return outcomes


def examine(program: Program, checks: Sequence[Check], seed: int, *, search: bool = True) -> list[Finding]:
    """All public cases come first, so that an upload which passes needs just one child."""
    suite = program.suite
    findings: list[Finding] = []
    for check in checks:
        # Only an upload that can no longer pass is hurried.
        hurry = check.quick and any(earlier.check.required and earlier.shown for earlier in findings)
        callee = _Hurried(program) if hurry else program
        findings.append(Finding(check, try_cases(callee, check, suite.public_cases(check))))
    promising = [finding for finding in findings if not finding.shown]
    for finding in promising:
        if finding.check.vectorized:
            finding.loop = find_loop(program, finding.check)
    for finding in promising:
        cases = suite.hidden_cases(finding.check, seed)
        if finding.loop:  # known to be slow, so there is no need to wait for the large case
            cases = [case for case in cases if case.size != finding.check.large]
        finding.hidden = next(iter(failed(try_cases(program, finding.check, cases))), None)
    for finding in promising:
        small_enough = finding.hidden and finding.hidden.case.size != finding.check.large
        if small_enough and search and suite.assignment.counterexamples:
            finding.searched = find_counterexample(program, finding.check)
    return findings
