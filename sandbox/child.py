"""The host's end of one child: sends requests, and enforces the limits from outside."""

import contextlib
import mmap
import os
import resource
import select
import signal
import socket
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from threading import Event

import msgspec

from sandbox import codec, kernel, scratch
from sandbox.errors import SandboxError
from sandbox.facts import Budget, Cause, Limits, Outcome, Raised, Returned, Stopped
from sandbox.stopwatch import Stopwatch

_LOOK_EVERY = 0.01  # seconds
_KEPT_OUTPUT = 8192
_CHUNK = 2**18
_SMALL_RESULT = 2**20


class Child:
    """One walled process with its scratch folder. `Sandbox.child` makes and ends it."""

    def __init__(
        self, channel: socket.socket, output: int, exit_status: Callable[[int], int], interrupted: Event
    ) -> None:
        self._channel, self._output, self._exit_status = channel, output, exit_status
        self._interrupted = interrupted
        greeting = channel.recv(4096)  # sent before any uploaded code has run
        if not greeting:
            reason = os.read(output, 4096).decode(errors="replace").strip() or "its parent has ended"
            raise SandboxError(f"A sandbox child did not start: {reason}")
        pid, folder = greeting.decode().split(" ", 1)
        self.pid, self.folder = int(pid), Path(folder)
        self.running, self.reaped = True, False
        self._pidfd = kernel.open_pidfd(self.pid)
        self._size = int(Path(f"/proc/{pid}/statm").read_text().split()[0]) * mmap.PAGESIZE
        self._received = bytearray()
        self._kept = bytearray()
        self._printed = self._uploaded = self._owed = 0
        self._next_look = 0.0
        channel.setblocking(False)
        os.set_blocking(output, False)
        self._events = select.poll()
        for descriptor in (channel.fileno(), output, self._pidfd):
            self._events.register(descriptor, select.POLLIN)

    def furnish(self, files: Mapping[str, bytes], memory_mb: int) -> None:
        """Only before the first request: afterwards the folder is in untrusted hands."""
        for name, data in files.items():
            if name.startswith("/") or ".." in name.split("/"):
                raise ValueError(f"{name!r} leads out of the scratch folder")
            path = self.folder / name
            if "/" in name:
                path.parent.mkdir(parents=True, exist_ok=True)
            self._uploaded += path.write_bytes(data)
        scratch.require_room()
        address_space = self._size + memory_mb * 2**20
        resource.prlimit(self.pid, resource.RLIMIT_AS, (address_space, address_space))
        self._next_look = time.monotonic() + _LOOK_EVERY

    def ask(self, requests: Sequence[bytes], limits: Limits, budget: Budget | None = None) -> list[Outcome]:
        """Send the requests together. There is an outcome for each, unless the last is `Stopped`."""
        return list(self.answers(requests, limits, budget or Budget()))

    def answers(self, requests: Sequence[bytes], limits: Limits, budget: Budget) -> Iterator[Outcome]:
        """The outcomes of `ask` as they come, so that one is judged while the next is computed. Take all."""
        assert not self._owed, "an earlier reply would pass for the first of these"
        self._unsent, self._owed = memoryview(b"".join(requests)), len(requests) if self.running else 0
        while self._owed:
            try:
                watch = Stopwatch(self.pid)
                outcome = self._await_reply(limits, budget, watch)
                if not self.reaped:
                    budget.seconds -= watch.wall
            except OSError as error:
                raise SandboxError(f"Lost sight of a sandbox child: {error}") from error
            self._owed -= 1
            if isinstance(outcome, Stopped):
                self.kill()
            if not self._owed and outcome != Stopped(Cause.DISK):
                # On a full disk, a write may have failed through no fault of the child's.
                scratch.require_room(scratch.MAX_BYTES // 2)
            yield outcome

    def take_output(self) -> str:
        """The start of what was printed since the last time."""
        self._drain()
        text = self._kept[:_KEPT_OUTPUT].decode(errors="replace")
        text += "\n… and more" if len(self._kept) > _KEPT_OUTPUT else ""
        self._kept.clear()
        return text

    def kill(self) -> None:
        self.running, self._owed = False, 0
        with contextlib.suppress(ProcessLookupError):
            kernel.kill_pidfd(self._pidfd)

    def dispose(self) -> None:
        """Wait for the killed process to end, then remove what it left."""
        ended = select.poll()
        ended.register(self._pidfd, select.POLLIN)
        ended.poll()
        self._channel.close()
        os.close(self._output)
        os.close(self._pidfd)
        scratch.remove(self.folder)

    def _await_reply(self, limits: Limits, budget: Budget, watch: Stopwatch) -> Outcome:
        max_bytes = limits.output_mb * 2**20
        max_printed = self._printed + max_bytes
        while True:
            if self._interrupted.is_set():
                raise SandboxError("The sandbox was interrupted.")
            if self._printed > max_printed:
                return Stopped(Cause.PRINTED)
            if len(self._received) >= codec.HEADER.size:
                size, held = codec.frame_size(self._received), codec.decoded_size(self._received)
                if size > max_bytes or held > max(budget.memory, _SMALL_RESULT):
                    return Stopped(Cause.RESULT)
                if size <= len(self._received):
                    frame = self._received[:size]
                    del self._received[:size]
                    budget.memory -= held
                    return _interpret(frame)
            if (now := time.monotonic()) >= self._next_look:
                self._next_look = now + _LOOK_EVERY
                watch.look(now)
                if watch.cpu > limits.cpu_seconds:
                    return Stopped(Cause.CPU)
                if watch.wall > min(limits.wall_seconds, budget.seconds):
                    return Stopped(Cause.WALL)
                if self._has_filled_disk():
                    return Stopped(Cause.DISK)
            if not self._exchange(timeout=self._next_look - now):
                return self._cause_of_death()

    def _exchange(self, timeout: float) -> bool:
        """Move what bytes there are to move. False once the child is dead and has no more to say."""
        if self._unsent:
            try:
                self._unsent = self._unsent[self._channel.send(self._unsent) :]
            except BlockingIOError:
                pass
            except ConnectionError:
                self._unsent = self._unsent[:0]
            with contextlib.suppress(FileNotFoundError):  # no longer watched
                self._events.modify(self._channel, select.POLLIN | (select.POLLOUT if self._unsent else 0))
        ready = dict(self._events.poll(timeout * 1000))
        if self._output in ready and not self._drain():
            self._events.unregister(self._output)
        if ready.get(self._channel.fileno(), 0) & ~select.POLLOUT:
            with contextlib.suppress(ConnectionError):
                if data := self._channel.recv(_CHUNK):
                    self._received += data
                    return True
            self._events.unregister(self._channel)
        return self._pidfd not in ready

    def _drain(self) -> bool:
        """False once the child has closed its output."""
        try:
            data = os.read(self._output, 2**16)
        except BlockingIOError:
            return True
        self._printed += len(data)
        self._kept += data[: _KEPT_OUTPUT + 1 - len(self._kept)]
        return bool(data)

    def _has_filled_disk(self) -> bool:
        """The kernel's counters see unlinked files, and the scan sees entries and sparse writes."""
        try:
            counters = dict(
                line.split(": ") for line in Path(f"/proc/{self.pid}/io").read_text().splitlines()
            )
        except PermissionError:  # it is dying, and only root may read the counters now
            return False
        written = max(int(counters["wchar"]) - self._printed, int(counters["write_bytes"]))
        return written > scratch.MAX_BYTES or scratch.is_overfull(self.folder, self._uploaded)

    def _cause_of_death(self) -> Stopped:
        self.reaped = True
        status = self._exit_status(self.pid)
        if status == -signal.SIGKILL:  # which a child cannot send, not even to itself
            raise SandboxError("A sandbox child was killed from outside.")
        return Stopped(
            Cause.CRASH, signal.strsignal(-status) or "" if status < 0 else f"exit status {status}"
        )


def _interpret(frame: bytearray) -> Outcome:
    try:
        match codec.decode(frame):
            case (str("returned"), value):
                return Returned(value)
            case (str("raised"), str(kind), str(message), list(frames)):
                return Raised(kind, message, msgspec.convert(frames, list[tuple[str, int]]))
            case (str("out of memory"),):
                return Stopped(Cause.MEMORY)
            case (str("too large"),):
                return Stopped(Cause.RESULT)
    except codec.TooLarge:
        return Stopped(Cause.RESULT)
    except codec.Malformed, msgspec.ValidationError:
        pass
    return Stopped(Cause.CRASH, "it wrote into the grader's connection")
