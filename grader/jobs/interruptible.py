"""A judge that another thread can stop, however long the uploaded code would have run."""

import os
import signal
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import cast

from grader.course.assignment import Assignment
from grader.judge.judge import Judge
from sandbox.child import Child
from sandbox.errors import SandboxError
from sandbox.host import Sandbox


class InterruptibleJudge(Judge):
    """While `interrupted` is true, grading ends in an exception or in a report that must be thrown away."""

    def __init__(self, protected: Iterable[Path]) -> None:
        super().__init__(protected)
        self.interrupted = False
        self._children: set[Child] = set()
        self._lock = Lock()

    def sandbox(self, assignment: Assignment) -> Sandbox:
        return cast(Sandbox, _Watched(super().sandbox(assignment), self))

    def interrupt(self) -> None:
        with self._lock:
            self.interrupted = True
            for child in self._children:
                if not child.reaped:  # until then, the pid is ours
                    # Not child.kill(): a death from outside is never taken for the upload's own doing.
                    os.kill(child.pid, signal.SIGKILL)

    @contextmanager
    def watching(self, child: Child) -> Iterator[None]:
        with self._lock:
            if self.interrupted:
                raise SandboxError("Grading was interrupted.")
            self._children.add(child)
        try:
            yield
        finally:
            with self._lock:
                self._children.remove(child)


class _Watched:
    """All that grading asks of a sandbox."""

    def __init__(self, sandbox: Sandbox, judge: InterruptibleJudge) -> None:
        self._sandbox, self._judge = sandbox, judge

    @contextmanager
    def child(self, files: Mapping[str, bytes], *, memory_mb: int) -> Iterator[Child]:
        with self._sandbox.child(files, memory_mb=memory_mb) as child, self._judge.watching(child):
            yield child
