"""Turns a finding into a result. What a student reads is made from public trials alone."""

import posixpath

import numpy as np

from grader.intake.upload import Upload
from grader.judge.check import Mistake
from grader.judge.examination import Finding
from grader.judge.feedback import wording
from grader.judge.feedback.display import grid, preview
from grader.judge.feedback.parts import parts_of
from grader.judge.feedback.snippet import snippet
from grader.judge.report import CheckResult, Evidence, Location, Verdict
from grader.judge.suite import Suite
from grader.judge.trial import Trial, Unloadable, Wrong
from grader.text import printable
from sandbox.facts import Raised

_MAX_SNIPPET_VALUES = 5000


def verdict(suite: Suite, finding: Finding) -> Verdict:
    """The search explains a verdict and never changes it."""
    for trial in finding.public:
        if trial.failure:
            return wording.verdict_of(trial.failure)
    must_vectorize = finding.check.vectorized and suite.assignment.vectorization == "required"
    if finding.hidden and finding.hidden.failure:
        found = wording.verdict_of(finding.hidden.failure)
        on_large = finding.hidden.case.size == finding.check.large
        return Verdict.TOO_SLOW if must_vectorize and on_large and found is Verdict.TIME_LIMIT else found
    return Verdict.TOO_SLOW if must_vectorize and finding.loop else Verdict.PASSED


def write_result(
    suite: Suite,
    upload: Upload,
    finding: Finding,
    mistake: Mistake | None = None,
    diagnosis: str | None = None,
) -> CheckResult:
    check, shown, outcome = finding.check, finding.shown, verdict(suite, finding)
    example = _evidence(suite, upload, check.function, shown[0]) if shown else None
    location = example.traceback[-1] if example and example.traceback else None
    paragraphs: list[str | None] = []
    if example:
        paragraphs += [example.problem, diagnosis]
    elif finding.hidden:
        paragraphs += [f"{wording.ON_HIDDEN[outcome]} {check.description}".strip()]
    elif loop := finding.loop:
        location = _locate(upload, *loop.line) if loop.line else None
        mistake = next((m for m in suite.mistakes if m.slow and m.function == check.function), None)
        advice = "Right, but it could be faster. " if outcome is Verdict.PASSED and loop.line else ""
        paragraphs += [advice + wording.explain_loop(check.function, loop, location)]
    return CheckResult(
        name=check.name,
        function=check.function,
        required=check.required,
        verdict=outcome,
        message=printable("\n\n".join(filter(None, [mistake.hint if mistake else None, *paragraphs]))),
        description=check.description,
        weight=check.weight,
        mistake=mistake.name if mistake else None,
        location=location,
        example=example,
        hidden=_evidence(suite, upload, check.function, finding.hidden) if finding.hidden else None,
    )


def _evidence(suite: Suite, upload: Upload, function: str, trial: Trial) -> Evidence:
    failure = trial.failure
    assert failure
    raised = failure.outcome if isinstance(failure, Unloadable) else failure
    frames = dict.fromkeys(raised.frames[-20:] if isinstance(raised, Raised) else ())
    traceback = [location for file, line in frames if (location := _locate(upload, file, line))]
    difference = failure.differences[0] if isinstance(failure, Wrong) and failure.differences else None
    shown_values = {}
    if difference:
        expected = "" if difference.expected is ... else preview(difference.expected)
        shown_values = {
            "path": printable(difference.path),
            "expected": expected,
            "actual": preview(difference.actual),
        }
    elif isinstance(failure, Wrong):
        last = next((step for step in reversed(trial.steps) if step.name and step.args is not None), None)
        if last:
            shown_values = {"path": last.name or "", "actual": preview(getattr(last.outcome, "value", None))}
    worth_repeating = wording.verdict_of(failure) is not Verdict.MISSING and _is_small(trial)
    return Evidence(
        problem=printable(
            wording.explain(suite, function, failure, traceback[-1] if traceback else None), 2000
        ),
        snippet=printable(snippet(suite, trial)) if worth_repeating else "",
        grid=grid(difference) if difference else None,
        traceback=traceback,
        output=printable(trial.output),
        **shown_values,
    )


def _is_small(trial: Trial) -> bool:
    parts = parts_of([(step.args, dict(step.kwargs)) for step in trial.steps])
    return sum(part.size if isinstance(part, np.ndarray) else 1 for _, part in parts) <= _MAX_SNIPPET_VALUES


def _locate(upload: Upload, file: str, line: int) -> Location | None:
    """The child names the place, and may lie; the code is taken from our own copy."""
    file = posixpath.normpath(file)  # "./" may have been put on sys.path
    source = upload.sources.get(file)
    lines = source.text.removesuffix("\n").split("\n") if source else []
    if not source or not 1 <= line <= len(lines):
        return None
    return Location(file, line, printable(source.label(line)), printable(lines[line - 1].strip(), 300))
