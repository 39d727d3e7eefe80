"""The warm parent: imports the packages once, then forks a walled child whenever the host asks.

It is a fresh interpreter and is never sent a job's data, so a child inherits nothing worth stealing.
"""

import contextlib
import gc
import json
import os
import posix
import resource
import signal
import socket
import sys
import tempfile
import traceback
from pathlib import Path
from typing import Any, NoReturn, TextIO

import numpy as np

from sandbox import kernel, scratch
from sandbox.errors import SandboxError
from sandbox.imports import DeclaredFinder, preload
from sandbox.landlock import FileWall
from sandbox.plotting import make_headless
from sandbox.readable import readable_paths
from sandbox.rehearsal import rehearse
from sandbox.seeds import tie_entropy_to_seed
from sandbox.server import Server
from sandbox.syscalls import build_filter

_RLIMITS = {
    resource.RLIMIT_NOFILE: 64,
    resource.RLIMIT_FSIZE: scratch.MAX_BYTES + 1,
    resource.RLIMIT_CORE: 0,
}


class Parent:
    def __init__(self, control: socket.socket, root: Path, packages: tuple[str, ...]) -> None:
        self._control, self._root, self._pid = control, root, os.getpid()
        self._children: set[int] = set()
        self.readable = readable_paths(packages)
        self._files = FileWall(self.readable, root)
        self._filter = build_filter()
        _warm_up(packages)
        self._output = _output_stream()
        self._split = kernel.cheapest_fork()
        kernel.drop_privileges()
        for limit, value in _RLIMITS.items():
            resource.setrlimit(limit, (value, value))

    def serve(self) -> None:
        """Until the host hangs up. A child is reaped only on request, so its pid is the host's to use."""
        while True:
            message, descriptors, _, _ = socket.recv_fds(self._control, 64, 2)
            match message.split():
                case [b"fork", *manner]:
                    self._fork(*descriptors, rehearsing=bool(manner))
                case [b"reap" | b"status" as verb, pid]:
                    self._children.remove(int(pid))
                    _, status = os.waitpid(int(pid), 0)
                    if verb == b"status":
                        self._control.send(b"%d" % os.waitstatus_to_exitcode(status))
                case _:
                    return

    def end_children(self) -> None:
        for pid in self._children:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)

    def _fork(self, channel: int, output: int, *, rehearsing: bool) -> None:
        if (pid := self._split()) == 0:
            self._be_child(channel, output, rehearsing)
        self._children.add(pid)
        os.close(channel)
        os.close(output)

    def _be_child(self, channel: int, output: int, rehearsing: bool) -> NoReturn:
        try:
            kernel.die_with(self._pid)
            os.dup2(output, 1)
            os.dup2(output, 2)
            sys.stdout = sys.stderr = self._output
            # Named after the fork: `stat` works anywhere, so no other child may learn this path.
            folder = f"{self._root}/{os.urandom(16).hex()}"
            os.mkdir(folder, 0o700)  # noqa: PTH102
            posix.chdir(folder)
            sys.path.append(folder)
            os.environ["HOME"] = tempfile.tempdir = folder
            self._files.enter(folder)
            kernel.close_descriptors(but=channel)
            kernel.load_filter(self._filter)
            os.write(channel, f"{os.getpid()} {folder}".encode())
            if rehearsing:
                rehearse()
            Server(folder).serve(channel)
        except BaseException:
            traceback.print_exc(limit=0)
            sys.stderr.flush()
        finally:
            os._exit(1)


def _warm_up(packages: tuple[str, ...]) -> None:
    gc.disable()  # imports leave little garbage, and looking for it takes a sixth of their time
    preload(packages)
    if "matplotlib" in sys.modules:
        make_headless()
    tie_entropy_to_seed()
    # BLAS takes its buffers at first use, and ends the process if a memory limit refuses them.
    np.linalg.solve(np.eye(200) @ np.eye(200), np.eye(200))
    if linalg := sys.modules.get("scipy.linalg"):
        linalg.lu_factor(np.eye(200))
    for _ in range(20):  # until the interpreter has stopped rewriting the bytecode
        rehearse()
    DeclaredFinder(packages).install()
    sys.dont_write_bytecode = True
    os.chdir = _stay
    sys.stdout.flush()
    gc.freeze()  # or a child's first collection would copy every page
    gc.enable()
    kernel.collapse_into_huge_pages()


def _output_stream() -> TextIO:
    """Made on a pipe, as a child's output is: one that takes itself for seekable cannot be reconfigured."""
    reading, writing = os.pipe()
    os.dup2(writing, 1)
    os.close(reading)
    os.close(writing)
    return os.fdopen(1, "w", errors="backslashreplace", closefd=False)


def _stay(path: Any) -> None:
    """Scripts often begin by changing to their own folder. A child is there already, and may not leave."""
    if not Path().samefile(path):
        posix.chdir(path)


def main() -> None:
    control, root, packages = socket.socket(fileno=int(sys.argv[1])), Path(sys.argv[2]), tuple(sys.argv[3:])
    del sys.argv[1:]  # an upload may parse its arguments
    try:
        with contextlib.suppress(ConnectionError):
            try:
                parent = Parent(control, root, packages)
            except SandboxError as error:
                control.send(json.dumps({"error": str(error)}).encode())
                return
            try:
                control.send(json.dumps({"readable": list(map(str, parent.readable))}).encode())
                parent.serve()
            finally:
                parent.end_children()
    finally:
        scratch.remove(root)


if __name__ == "__main__":
    main()
    os._exit(0)  # tearing down the interpreter would only keep the host waiting
