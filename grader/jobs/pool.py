"""The built-in pool: worker processes that are woken by a pipe, restarted if they die, and end with it."""

import logging
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Lock, Thread

from grader.settings import Settings

log = logging.getLogger(__name__)

READY = b"ready\n"


class Pool:
    def __init__(self, settings: Settings, tell: Callable[[int], None]) -> None:
        self._environment = os.environ | settings.environment()
        self._tell = tell
        self._closed = Event()
        self._lock = Lock()
        self._bells: set[int] = set()  # the write end of each worker's standard input
        self._ready: set[int] = set()
        self._keepers = [Thread(target=self._keep_one, daemon=True) for _ in range(settings.workers)]
        for keeper in self._keepers:
            keeper.start()

    def announce(self) -> None:
        with self._lock:
            for bell in self._bells:
                with suppress(OSError):  # it is full of news already, or its worker has just died
                    os.write(bell, b"\n")

    def can_grade(self) -> bool:
        return bool(self._ready)

    def close(self) -> None:
        self._closed.set()
        for bell in list(self._bells):
            self._hang_up(bell)
        for keeper in self._keepers:
            keeper.join()

    def _keep_one(self) -> None:
        while True:
            status = self._run_one()
            if self._closed.wait(0.5):
                return
            log.warning("A worker ended with status %s; starting another", status)

    def _run_one(self) -> int:
        ear, bell = os.pipe()
        os.set_blocking(bell, False)
        with self._lock:
            self._bells.add(bell)
        if self._closed.is_set():
            self._hang_up(bell)
        try:
            with subprocess.Popen(
                [sys.executable, "-P", "-m", "grader.jobs.pool_process"],
                stdin=ear,
                stdout=subprocess.PIPE,
                env=self._environment,
                process_group=0,  # Ctrl-C is for the server, which then hangs up
            ) as process:
                for line in process.stdout or ():
                    if line == READY:
                        self._ready.add(ear)
                    else:
                        self._tell(int(line))
            return process.returncode
        except OSError as error:
            log.error("A worker could not be started: %s", error)
            return -1
        finally:
            self._ready.discard(ear)
            self._hang_up(bell)
            os.close(ear)

    def _hang_up(self, bell: int) -> None:
        with self._lock:
            if bell in self._bells:
                self._bells.remove(bell)
                os.close(bell)
