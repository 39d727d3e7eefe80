"""The time that a child is answerable for, read from outside."""

import time
from pathlib import Path

from sandbox import kernel

_LONGEST_STEP = 0.05  # a longer gap between two looks means that the host itself was held up


class Stopwatch:
    """Its wall time is time spent computing or asleep. Waiting for a core does not count, and neither does
    a pause of the whole machine, so load cannot turn right code into a time-out."""

    def __init__(self, pid: int) -> None:
        self._pid, self._clock = pid, kernel.cpu_clock(pid)
        self._started, self._looked = time.clock_gettime(self._clock), time.monotonic()
        self._asleep = 0.0

    @property
    def cpu(self) -> float:
        return time.clock_gettime(self._clock) - self._started

    @property
    def wall(self) -> float:
        return self.cpu + self._asleep

    def look(self, now: float) -> None:
        """Call it often: sleep is known only from samples."""
        state = Path(f"/proc/{self._pid}/stat").read_bytes().rpartition(b") ")[2][:1]
        if state == b"S":
            self._asleep += min(now - self._looked, _LONGEST_STEP)
        self._looked = now
