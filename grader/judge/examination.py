"""Runs checks against a program and gathers the facts, in the order that keeps hidden inputs hidden."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.judge.check import Check
from grader.judge.loops import Loop, find_loop
from grader.judge.program import Program
from grader.judge.search import find_counterexample
from grader.judge.trial import Trial
from grader.judge.trying import failed, try_cases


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


def examine(program: Program, checks: Sequence[Check], seed: int, *, search: bool = True) -> list[Finding]:
    """All public cases come first, so that an upload which passes needs just one child."""
    suite = program.suite
    findings = [Finding(check, try_cases(program, check, suite.public_cases(check))) for check in checks]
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
