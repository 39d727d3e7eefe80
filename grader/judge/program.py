"""An upload, running in the sandbox."""

import contextlib
from collections.abc import Iterable, Sequence
from typing import Self

from grader.intake.upload import Upload
from grader.judge.suite import Suite
from grader.judge.trial import Absent, Unloadable
from sandbox import requests
from sandbox.child import Child
from sandbox.facts import Budget, Cause, Limits, Outcome, Returned, Stopped
from sandbox.host import Sandbox

IMPORT_ALLOWANCE = 3  # times a call's limits, for packages that are not preloaded
# For all calls together, in multiples of one call's limit.
_UPLOAD_TIME, _UPLOAD_RESULTS = 20, 64
_GLANCE = Limits(cpu_seconds=0.05, wall_seconds=1)
OUT_OF_TIME = Stopped(Cause.WALL, "the upload as a whole")


class Program:
    """Replaces its child when that has stopped, and never puts a public input to one that has seen a
    hidden one. So whatever comes back from a public input is safe to show."""

    def __init__(self, sandbox: Sandbox, suite: Suite, upload: Upload) -> None:
        self.sandbox, self.suite, self.upload = sandbox, suite, upload
        self._limits = Limits(**suite.assignment.limits.model_dump())
        self._budget = self._new_budget()
        self._lifetime = contextlib.ExitStack()
        self._child: Child | None = None
        self._saw_hidden = False
        self._defined: dict[str, list[str]] = {}  # by file, in the present child
        self._unloadable: dict[str, Unloadable] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._lifetime.close()

    def begin(self, function: str, *, hidden: bool) -> Absent | Unloadable | Stopped | None:
        """Get ready to call the function, or say why it cannot be called."""
        if (file := self.upload.homes.get(function)) is None:
            return Absent(function, file_uploaded=False)
        tainted = self._saw_hidden and not hidden
        if tainted:  # even what is left of the budget depends on hidden inputs
            self._budget = self._new_budget()
        if self._child and (tainted or not self._child.running):
            self._lifetime.close()
            self._child = None
        if file in self._unloadable:
            return self._unloadable[file]
        if self._budget.seconds <= 0:
            return OUT_OF_TIME
        if self._child is None:
            child = self.sandbox.child(self.upload.files, memory_mb=self._limits.memory_mb)
            self._child, self._saw_hidden, self._defined = self._lifetime.enter_context(child), False, {}
        if file not in self._defined and (failure := self._load(self._child, file)):
            if not self._saw_hidden:
                self._unloadable[file] = failure
            return failure
        self._saw_hidden |= hidden
        return None if function in self._defined[file] else Absent(function, file_uploaded=True)

    def ask(self, questions: Sequence[bytes]) -> Iterable[Outcome]:
        """As they come: take them all before asking again."""
        assert self._child, "begin() comes first"
        for outcome in self._child.answers(questions, self._limits, self._budget):
            yield OUT_OF_TIME if isinstance(outcome, Stopped) and self._budget.seconds <= 0 else outcome

    def glance(self, question: bytes) -> Outcome:
        """For an experiment, which is not worth waiting for."""
        assert self._child, "begin() comes first"
        return self._child.ask([question], _GLANCE, self._budget)[0]

    def take_output(self) -> str:
        return self._child.take_output() if self._child else ""

    def _new_budget(self) -> Budget:
        return Budget(
            seconds=self._limits.wall_seconds * _UPLOAD_TIME,
            memory=self._limits.output_mb * 2**20 * _UPLOAD_RESULTS,
        )

    def _load(self, child: Child, file: str) -> Unloadable | None:
        aliases = self.suite.assignment.aliases
        names = {
            name: [name, *aliases.get(name, ())] for name, home in self.upload.homes.items() if home == file
        }
        limits = Limits(
            cpu_seconds=self._limits.cpu_seconds * IMPORT_ALLOWANCE,
            wall_seconds=self._limits.wall_seconds * IMPORT_ALLOWANCE,
            output_mb=self._limits.output_mb,
        )
        [outcome] = child.ask([requests.load(file, names)], limits, self._budget)
        if not isinstance(outcome, Returned):
            return Unloadable(file, outcome)
        found = outcome.value if isinstance(outcome.value, list) else []
        self._defined[file] = [name for name in found if isinstance(name, str)]
        return None
