"""The one job: claim a run, grade it, record it. Celery's workers and the built-in pool both do just this."""

import logging
import os
import socket
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack, suppress
from threading import Event, Thread

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from grader.accounts.people import lock_enrolments
from grader.jobs import queue
from grader.jobs.readiness import secret_paths
from grader.judge.judge import Judge
from grader.judge.report import Report
from grader.refusal import Refusal
from grader.scores import rescore
from grader.scoring.schedule import schedule
from grader.settings import Settings
from grader.store.columns import now
from grader.store.database import Database
from grader.store.models import Enrolment, Submission, Term
from grader.submissions.files import stored_files
from grader.terms import all_terms, current_fingerprints, suite_of
from grader.text import printable

log = logging.getLogger(__name__)

OTHER_CHECKS = "Waiting for a worker that has the same checks and package versions as the server."


class Worker:
    """One for each process, made after any fork. `tell` hears of each upload whose result is committed."""

    def __init__(self, settings: Settings, tell: Callable[[int], None]) -> None:
        self._database = Database(settings)
        self._tell = tell
        self._name = f"{socket.gethostname()}:{os.getpid()}"
        self._held: queue.Claim | None = None
        self._closed = Event()
        self._sandbox = ExitStack()
        self._judge = self._sandbox.enter_context(Judge(protected=secret_paths(self._database, settings)))
        Thread(target=self._keep_lease, name="lease", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        try:
            if self._held:
                with self._database.writing() as db:
                    queue.put_back(db, self._held, "The worker was shut down.")
        finally:
            self._sandbox.close()
            self._database.close()

    def warm_up(self) -> None:
        """Prepares the assignments that students are working on, and gives way as soon as a run waits."""
        with suppress(SQLAlchemyError):
            with self._database.reading() as db:
                wanted = [(term, slug) for term in all_terms(db) for slug in _in_season(term)]
            for term, slug in wanted:
                with self._database.reading() as db:
                    if queue.has_waiting(db):
                        return
                try:
                    self._judge.prepare(suite_of(term, slug), term.seed)
                except Exception as error:
                    log.warning("%s/%s cannot be prepared: %s", term.slug, slug, error)

    def work(self, seconds: float = float("inf")) -> bool:
        """Grades until nothing waits, or the time is up. Returns whether there may be more."""
        end = time.monotonic() + seconds
        try:
            while self.grade_next():
                if time.monotonic() > end:
                    return True
        except SQLAlchemyError as error:
            self._held = None  # its lease runs out, and the sweeper takes it back
            log.warning("The database failed: %s", error)
        return False

    def grade_next(self) -> bool:
        with self._database.writing() as db:
            held = queue.claim(db, self._name)
        if held is None:
            return False
        self._held = held
        try:
            self._grade(held)
        except Exception:
            log.exception("Run %d failed", held.run_id)
            with self._database.writing() as db:
                queue.fail(db, held, printable(traceback.format_exc()[-8000:]))
        self._held = None
        if held.priority == queue.LIVE:
            self._tell(held.submission_id)
        return True

    def _grade(self, held: queue.Claim) -> None:
        with self._database.reading() as db:
            slug, term = db.execute(
                select(Submission.assignment, Term)
                .join(Submission.enrolment)
                .join(Enrolment.term)
                .where(Submission.id == held.submission_id)
            ).one()
            files = stored_files(db, held.submission_id)
            current = current_fingerprints(db, term.id).get(slug)
        try:
            suite = suite_of(term, slug)
            fingerprint = suite.fingerprint(term.seed)
            if fingerprint != current:
                raise Refusal(OTHER_CHECKS)
        except Refusal as refusal:
            with self._database.writing() as db:
                queue.put_back(db, held, str(refusal))
            return
        self._record(held, term, slug, self._judge.grade(suite, suite.read(files), term.seed), fingerprint)

    def _record(self, held: queue.Claim, term: Term, slug: str, report: Report, fingerprint: str) -> None:
        with self._database.writing() as db:
            if held.priority == queue.LIVE:
                lock_enrolments(db, term.id, [held.enrolment_id])
            if fingerprint != current_fingerprints(db, term.id).get(slug):
                queue.put_back(db, held, OTHER_CHECKS)
            elif queue.finish(db, held, report, fingerprint) and held.priority == queue.LIVE:
                rescore(db, term.id, [held.enrolment_id], [slug])

    def _keep_lease(self) -> None:
        while not self._closed.wait(queue.LEASE.total_seconds() / 4):
            if held := self._held:
                try:
                    with self._database.writing() as db:
                        queue.renew(db, held)
                except SQLAlchemyError as error:
                    log.warning("The lease of run %d was not renewed: %s", held.run_id, error)


def _in_season(term: Term) -> list[str]:
    dates = {slug: schedule(term.rules, slug) for slug in term.rules.assignments}
    moment = now()
    return [slug for slug, one in dates.items() if (one.release or moment) <= moment <= (one.due or moment)]
