"""Keeps runs moving, for as long as a server or a regrade is running."""

import fcntl
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from threading import Event, Lock, Thread
from typing import Protocol

from grader.jobs import queue
from grader.jobs.pool import Pool
from grader.jobs.readiness import require_sandbox
from grader.refusal import Refusal
from grader.settings import Settings
from grader.store.database import Database
from grader.terms import all_terms, current_fingerprints, declare_current, suite_of

log = logging.getLogger(__name__)

SWEEP_SECONDS = 1
SWEEPS_PER_LOOK_AT_CHECKS = 10


class Workers(Protocol):
    def announce(self) -> None:
        """Says that a run was committed. Never blocks and never fails: the sweeper repeats lost news."""

    def can_grade(self) -> bool: ...

    def close(self) -> None: ...


@contextmanager
def dispatching(database: Database, settings: Settings, tell: Callable[[int], None]) -> Iterator[Workers]:
    """For a server: Celery's workers if there is a broker, or else the built-in pool; and the sweeper.

    `tell` is called, from another thread, with the id of each upload that has been graded.
    """
    with ExitStack() as stack:
        if not settings.broker_url:
            with suppress(OSError):  # without a data folder, commands just bring their own workers
                stack.enter_context(_locked(settings.data_dir, fcntl.LOCK_SH))
        workers = _broker(settings, tell) or Pool(settings, tell)
        yield stack.enter_context(_sweeping(database, workers))


@contextmanager
def borrowing(database: Database, settings: Settings) -> Iterator[None]:
    """For a command: leaves its runs to the workers that there are, and has its own while there are none."""
    workers = _Borrowed(settings)
    if not workers.can_grade():
        require_sandbox(database, settings)
    with _sweeping(database, workers):
        yield


class _Borrowed:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._broker = _broker(settings, lambda _: None)
        self._own: Pool | None = None
        self._lock = Lock()
        self._closed = False

    def announce(self) -> None:
        with self._lock:
            if self._closed:
                return
            if self.can_grade():
                self._close_own()
                if self._broker:  # a server's pool hears of the runs from the server's sweeper
                    for _ in range(self._settings.workers):
                        self._broker.announce()
            elif self._own:
                self._own.announce()
            else:
                self._own = Pool(self._settings.model_copy(update={"log_level": "warning"}), lambda _: None)

    def can_grade(self) -> bool:
        """Without workers of its own."""
        if self._broker:
            return self._broker.can_grade()
        try:
            with _locked(self._settings.data_dir, fcntl.LOCK_EX | fcntl.LOCK_NB):
                return False
        except OSError as error:
            return isinstance(error, BlockingIOError)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._close_own()
        if self._broker:
            self._broker.close()

    def _close_own(self) -> None:
        if self._own:
            self._own.close()
            self._own = None


def _broker(settings: Settings, tell: Callable[[int], None]) -> Workers | None:
    if not settings.broker_url:
        return None
    from grader.jobs.broker import Broker

    return Broker(settings.broker_url, tell)


@contextmanager
def _locked(folder: Path, how: int) -> Iterator[None]:
    """A server with a pool shares this lock, which ends with its process: so commands can tell."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def _sweeping(database: Database, workers: Workers) -> Iterator[Workers]:
    closed = Event()
    sweeper = Thread(target=_sweep, args=(database, workers, closed), name="sweeper", daemon=True)
    sweeper.start()
    try:
        yield workers
    finally:
        closed.set()
        workers.close()
        sweeper.join(5)


def _sweep(database: Database, workers: Workers, closed: Event) -> None:
    for turn in count():
        try:
            with database.writing() as db:
                queue.sweep(db)
                waiting = queue.has_waiting(db)
            if waiting:
                workers.announce()
            if turn % SWEEPS_PER_LOOK_AT_CHECKS == 0:
                _notice_edited_checks(database, closed)
        except Exception as error:
            log.warning("The sweep failed, and will be repeated: %s", error)
        if closed.wait(SWEEP_SECONDS):
            return


def _notice_edited_checks(database: Database, closed: Event) -> None:
    """Only of assignments that have had an upload: the first upload declares its checks itself."""
    with database.reading() as db:
        declared = [(term, current_fingerprints(db, term.id)) for term in all_terms(db)]
    for term, fingerprints in declared:
        for slug, known in fingerprints.items():
            if closed.is_set():
                return
            with suppress(Refusal):  # broken checks are shown on the assignment's page
                if (fingerprint := suite_of(term, slug).fingerprint(term.seed)) != known:
                    with database.writing() as db:
                        declare_current(db, term.id, slug, fingerprint)
