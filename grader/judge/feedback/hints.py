"""Recognizes a known mistake by its results on public inputs."""

import functools
from collections.abc import Sequence

from grader.judge.cases import Case
from grader.judge.check import Check, Mistake
from grader.judge.compare import differences
from grader.judge.examination import Finding
from grader.judge.program import Program
from grader.judge.suite import Suite
from grader.judge.trial import Trial, Wrong, as_data
from grader.judge.trying import failed, try_cases
from sandbox.facts import Raised, Returned
from sandbox.host import Sandbox

_Batch = tuple[Check, tuple[Case, ...]]


def recognize(sandbox: Sandbox, suite: Suite, findings: Sequence[Finding]) -> dict[Check, Mistake]:
    """A mistake is recognized if, in every check that it fails, it gives just what the student's code gave.

    Of several, the one that explains the most wins. A draw gives no hint: a wrong one is worse than none.
    """
    recognized: dict[Check, Mistake] = {}
    worth_it = (f for f in findings if any(isinstance(trial.failure, Wrong | Raised) for trial in f.shown))
    for function in dict.fromkeys(finding.check.function for finding in worth_it):
        seen: dict[_Batch, list[Trial]] = {}
        for finding in findings:
            if finding.check.function == function:
                seen[finding.check, tuple(suite.public_cases(finding.check))] = finding.public
                if finding.searched:
                    seen[finding.check, tuple(trial.case for trial in finding.searched)] = finding.searched
        explains = {
            mistake: _explained(seen, _trials(sandbox, suite, mistake, list(seen)))
            for mistake in suite.mistakes
            if mistake.function == function and not mistake.slow
        }
        for check in {check for checks in explains.values() for check in checks}:
            rivals = {mistake: len(checks) for mistake, checks in explains.items() if check in checks}
            best = [mistake for mistake, count in rivals.items() if count == max(rivals.values())]
            if len(best) == 1:
                recognized[check] = best[0]
    return recognized


def _explained(seen: dict[_Batch, list[Trial]], known: dict[_Batch, list[Trial]]) -> set[Check]:
    caught = [batch for batch in seen if failed(known[batch])]
    alike = all(
        len(seen[batch]) == len(known[batch]) and all(map(_alike, seen[batch], known[batch], strict=True))
        for batch in caught
    )
    return {check for check, _ in caught} if alike else set()


def _alike(theirs: Trial, known: Trial) -> bool:
    if type(theirs.failure) is not type(known.failure) or len(theirs.steps) != len(known.steps):
        return False
    if known.failure is None:
        return True
    for step, known_step in zip(theirs.steps, known.steps, strict=True):
        match step.outcome, known_step.outcome:
            case Returned(value), Returned(known_value):
                if any(differences(as_data(value), as_data(known_value), known.likeness)):
                    return False
            case Raised(kind, message), Raised(known_kind, known_message):
                return (kind, message) == (known_kind, known_message)
            case _:
                return False
    return bool(known.steps)


def _trials(
    sandbox: Sandbox, suite: Suite, mistake: Mistake, batches: list[_Batch]
) -> dict[_Batch, list[Trial]]:
    """A mistake may hang or crash like any wrong code, so it runs in a child of its own, once."""
    known = _known(suite, mistake)
    if new := [batch for batch in batches if batch not in known]:
        with Program(sandbox, suite, suite.read_sources(suite.spoiled(mistake))) as program:
            for check, cases in new:
                known[check, cases] = try_cases(program, check, cases)
    return known


@functools.lru_cache(maxsize=2048)
def _known(suite: Suite, mistake: Mistake) -> dict[_Batch, list[Trial]]:
    return {}
