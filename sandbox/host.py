"""The way in: start a warm parent, and get children from it."""

import contextlib
import json
import os
import queue
import socket
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from threading import Event
from typing import Self

from sandbox import scratch
from sandbox.child import Child
from sandbox.errors import SandboxError
from sandbox.readable import refuse_overlap

_SPARES = 2  # a failing upload takes a second child
_BACK_TO_BACK = 0.05  # seconds; if spares are taken this young, a rehearsal would only hold up other work
_MACHINE_SETTINGS = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


class Sandbox:
    """For one thread at a time. It starts in the background, and the first use waits for it.

    Another thread may set `interrupted`: until it is cleared, waiting for a child raises SandboxError.
    """

    def __init__(self, packages: Iterable[str], interrupted: Event | None = None) -> None:
        self._interrupted = interrupted or Event()
        self._root, self._lock = scratch.make_root()
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        command = [sys.executable, "-s", "-P", "-m", "sandbox.parent", str(theirs.fileno()), str(self._root)]
        with theirs:
            self._parent = subprocess.Popen(
                [*command, *packages],
                env=_environment(self._root),
                cwd=self._root,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno(), self._lock],
                start_new_session=True,  # Ctrl-C is for the host, whose end then ends the rest
            )
        # Forks and teardowns go through one thread, so that no job waits for them.
        self._backstage = ThreadPoolExecutor(1, thread_name_prefix="sandbox")
        self._spares: queue.SimpleQueue[tuple[float, Future[Child]]] = queue.SimpleQueue()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def alive(self) -> bool:
        return self._parent.poll() is None

    @cached_property
    def readable(self) -> list[Path]:
        """What children may read. Waits until the parent is warm."""
        answer = json.loads(self._control.recv(2**20) or '{"error": "The sandbox did not start."}')
        if "error" in answer:
            raise SandboxError(answer["error"])
        for _ in range(_SPARES):
            self._order_spare(rehearsing=True)
        return [Path(path) for path in answer["readable"]]

    def protect(self, paths: Iterable[Path]) -> None:
        """Refuse to go on if children could read any of these."""
        refuse_overlap(self.readable, paths)

    @contextlib.contextmanager
    def child(self, files: Mapping[str, bytes], *, memory_mb: int) -> Iterator[Child]:
        """A child that has run nothing yet, with these files in its scratch folder."""
        self.readable  # noqa: B018
        ordered, spare = self._spares.get()
        unhurried = time.monotonic() - ordered > _BACK_TO_BACK
        try:
            child = spare.result()
            try:
                child.furnish(files, memory_mb)
                yield child
            finally:
                child.kill()
                self._backstage.submit(self._retire, child)
        finally:
            self._order_spare(rehearsing=unhurried)

    def close(self) -> None:
        self._backstage.shutdown()
        self._control.close()
        if "readable" not in vars(self):  # no need to let it finish warming up
            self._parent.kill()
        self._parent.wait()
        while not self._spares.empty():
            with contextlib.suppress(SandboxError):
                self._spares.get()[1].result().dispose()
        scratch.remove(self._root)
        os.close(self._lock)

    def _order_spare(self, *, rehearsing: bool) -> None:
        order = b"fork rehearsing" if rehearsing else b"fork"
        self._spares.put((time.monotonic(), self._backstage.submit(self._fork, order)))

    def _fork(self, order: bytes) -> Child:
        ours, theirs = socket.socketpair()
        reading, writing = os.pipe()
        try:
            with theirs, open(writing, "wb", buffering=0):  # noqa: PTH123
                socket.send_fds(self._control, [order], [theirs.fileno(), writing])
            return Child(ours, reading, self._exit_status, self._interrupted)
        except (OSError, SandboxError) as error:
            ours.close()
            os.close(reading)
            raise SandboxError(f"The sandbox cannot start a child: {error}") from error

    def _retire(self, child: Child) -> None:
        child.dispose()
        if not child.reaped:
            self._control.send(b"reap %d" % child.pid)

    def _exit_status(self, pid: int) -> int:
        self._control.send(b"status %d" % pid)
        if answer := self._control.recv(16):
            return int(answer)
        raise SandboxError("The sandbox's warm parent has ended.")


def _environment(root: Path) -> dict[str, str]:
    return {
        **{name: os.environ[name] for name in _MACHINE_SETTINGS if name in os.environ},
        "PYTHONPATH": str(Path(__file__).parents[1]),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "PYTHONIOENCODING": "utf-8:backslashreplace",
        "LC_ALL": "C.UTF-8",
        "TZ": "UTC0",
        "HOME": str(root),
        "TMPDIR": str(root),
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
        "MKL_NUM_THREADS": "1",
        "MPLBACKEND": "agg",
        "MPL_IGNORE_SYSTEM_FONTS": "1",  # which children could not read
    }
