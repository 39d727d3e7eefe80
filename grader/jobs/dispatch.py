"""Keeps runs moving, for as long as a server or a regrade is running."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from threading import Event, Thread
from typing import Protocol

from grader.jobs import queue
from grader.jobs.pool import Pool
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
def dispatching(
    database: Database, settings: Settings, tell: Callable[[int], None] = lambda _: None
) -> Iterator[Workers]:
    """Celery's workers if there is a broker, or else the built-in pool; and the sweeper.

    `tell` is called, from another thread, with the id of each upload that has been graded.
    """
    workers: Workers
    if settings.broker_url:
        from grader.jobs.broker import Broker

        workers = Broker(settings.broker_url, tell)
    else:
        workers = Pool(settings, tell)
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
