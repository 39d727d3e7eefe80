"""Grades uploads."""

from collections.abc import Iterable
from pathlib import Path
from threading import Event
from typing import Self

from grader.course.assignment import Assignment
from grader.intake.upload import Upload
from grader.judge.examination import examine
from grader.judge.feedback.diagnosis import diagnose
from grader.judge.feedback.hints import recognize
from grader.judge.feedback.probes import Prober
from grader.judge.feedback.result import write_result
from grader.judge.program import Program
from grader.judge.report import Report, Verdict
from grader.judge.suite import Suite
from grader.text import printable
from sandbox.host import Sandbox

DEFAULT_SEED = 0  # where there is no server to keep a secret one


class Judge:
    """Owns the warm sandboxes. It seeds numpy's global generator, so a process should have just one."""

    def __init__(self, protected: Iterable[Path] = ()) -> None:
        self.interrupted = Event()  # set by another thread, it makes grading raise
        self._protected = [*protected, Path(__file__).parents[1]]
        self._sandboxes: dict[tuple[str, ...], Sandbox] = {}
        self._cleared: set[tuple[Sandbox, Path]] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        while self._sandboxes:
            self._sandboxes.popitem()[1].close()

    def start(self, assignment: Assignment) -> Sandbox:
        """Set a sandbox warming up, without waiting for it. One whose parent has died is replaced."""
        packages = tuple(sorted(assignment.packages))
        if packages in self._sandboxes and not self._sandboxes[packages].alive:
            self._sandboxes.pop(packages).close()
        if packages not in self._sandboxes:
            self._sandboxes[packages] = Sandbox(packages, self.interrupted)
        return self._sandboxes[packages]

    def sandbox(self, assignment: Assignment) -> Sandbox:
        sandbox = self.start(assignment)
        if (sandbox, assignment.folder) not in self._cleared:
            sandbox.protect([*self._protected, assignment.folder, assignment.reference_folder])
            self._cleared.add((sandbox, assignment.folder))
        return sandbox

    def prepare(self, suite: Suite, seed: int) -> None:
        """Do now what the first upload would otherwise wait for."""
        self.start(suite.assignment)
        for check in suite.checks:
            suite.public_cases(check)
            suite.hidden_cases(check, seed)
        self.sandbox(suite.assignment)

    def grade(self, suite: Suite, upload: Upload, seed: int = DEFAULT_SEED, *, hints: bool = True) -> Report:
        """The staff's view. An exception is a failure of our own, and says nothing about the upload."""
        sandbox = self.sandbox(suite.assignment)
        with Program(sandbox, suite, upload) as program:
            findings = examine(program, suite.checks, seed)
        mistakes = recognize(sandbox, suite, findings) if hints else {}
        checks = []
        with (
            Program(sandbox, suite, upload) as student,
            Program(sandbox, suite, suite.own_upload) as reference,
        ):
            prober = Prober(student, reference)
            for finding in findings:
                mistake = mistakes.get(finding.check)
                diagnosis = diagnose(suite, finding, None if mistake else prober)
                checks.append(write_result(suite, upload, finding, mistake, diagnosis))
        return Report(
            assignment=suite.assignment.name,
            passed=all(check.verdict is Verdict.PASSED for check in checks if check.required),
            checks=checks,
            notes=[printable(note) for note in upload.notes],
        )
