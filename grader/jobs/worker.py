"""The one job: claim runs, grade them, record them. Celery's workers and the built-in pool both do this."""

import gc
import logging
import os
import socket
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack, suppress
from threading import Event, Lock, Thread

from sqlalchemy.exc import OperationalError, SQLAlchemyError

from grader.jobs import queue
from grader.jobs.batch import OTHER_CHECKS, Batch, load_batch, record_batch
from grader.jobs.presence import present
from grader.jobs.readiness import secret_paths
from grader.judge.judge import Judge
from grader.judge.suite import Suite
from grader.logs import fields
from grader.refusal import Refusal
from grader.scoring.schedule import schedule
from grader.settings import Settings
from grader.store.columns import now
from grader.store.database import Database
from grader.store.models import Term
from grader.submissions.files import stored_files
from grader.terms import all_terms, suite_of
from grader.text import printable
from sandbox.errors import NoRoom
from sandbox.scratch import require_room

log = logging.getLogger(__name__)

BATCH_SECONDS = 0.4  # of grading, before a regrade's results are recorded
MAX_BATCH = 64
LOOKOUT_SECONDS = 0.03
DATABASE_FAILED = "The database failed while this was being graded. It will be graded again."


class Worker:
    """One for each process, made after any fork. `tell` hears of each upload whose result is committed."""

    def __init__(self, settings: Settings, tell: Callable[[int], None]) -> None:
        self._database = Database(settings)
        self._tell = tell
        self._name = f"{socket.gethostname()}:{os.getpid()}"
        self._held: list[queue.Claim] = []
        self._urgent: list[queue.Claim] = []  # the upload that the held runs are giving way to
        self._stranded: list[queue.Claim] = []  # the database failed while they were held
        self._safe_until = 0.0  # there is no need to look out before this
        self._claims_lock = Lock()  # one thread at a time writes to the runs that are held
        self._batch_size = 1
        self._last_working: dict[tuple[int, str], Suite] = {}
        self._grading, self._closed = Event(), Event()
        self._sandbox = ExitStack()
        self._judge = self._sandbox.enter_context(Judge(secret_paths(self._database, settings)))
        self._sandbox.enter_context(present(self._database, self._name))
        for job in (self._keep_leases, self._look_out):
            Thread(target=job, daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._grading.set()  # lets the lookout see that
        try:
            with self._claims_lock:
                if claims := self._held + self._urgent + self._stranded:
                    with self._database.writing() as db:
                        queue.put_back(db, claims)
        finally:
            self._sandbox.close()
            self._database.close()

    def warm_up(self) -> None:
        """Prepares the assignments that students are working on, and gives way as soon as a run waits."""
        gc.freeze()  # or now and then an upload would wait while the collector walks every library
        with suppress(SQLAlchemyError):
            with self._database.reading() as db:
                wanted = [(term, slug) for term in all_terms(db) for slug in _in_season(term)]
            for term, slug in wanted:
                with self._database.reading() as db:
                    if queue.has_waiting(db):
                        return
                try:
                    suite = self._last_working[term.id, slug] = suite_of(term, slug)
                    self._judge.prepare(suite, term.seed)
                except Exception as error:
                    log.warning("%s/%s cannot be prepared: %s", term.slug, slug, error)

    def work(self, seconds: float = float("inf")) -> bool:
        """Grades until nothing waits, or the time is up. Returns whether there may be more."""
        end = time.monotonic() + seconds
        try:
            while self.grade_next():
                if time.monotonic() > end and not self._urgent:
                    return True
        except SQLAlchemyError as error:
            with self._claims_lock:
                self._stranded += self._held + self._urgent
                self._held, self._urgent = [], []
            log.warning("The database failed: %s", error)
        return False

    def grade_next(self) -> bool:
        """One upload, or a batch of a regrade. False if nothing waits."""
        claims, self._urgent = self._urgent, []
        if not claims:
            with self._database.writing() as db:
                claims = queue.claim_batch(db, self._name, self._batch_size)
        if not claims:
            self._batch_size = 1  # the next regrade may be of slow code, and other workers need a share
            return False
        self._held, started = claims, time.monotonic()
        try:
            with self._database.reading() as db:
                batch = load_batch(db, claims)
            self._grade(batch)
            with self._claims_lock, self._database.writing() as db:
                record_batch(db, batch)
        except OperationalError:  # down or full, which is no reason to use up a run's attempts
            raise
        except Exception:
            why = _fault(claims[0])
            with self._claims_lock, self._database.writing() as db:
                for held in claims:
                    queue.fail(db, held, why)
        else:
            _log_result(batch, time.monotonic() - started)
        self._held = []
        if claims[0].priority == queue.LIVE:
            self._tell(claims[0].submission_id)
        return True

    def _grade(self, batch: Batch) -> None:
        try:
            require_room()
            suite = self._current_suite(batch)
        except (Refusal, NoRoom) as refusal:
            batch.obstacle = str(refusal)
            return
        started = time.monotonic()
        self._safe_until = started + queue.PATIENCE.total_seconds() * (batch.claims[0].priority == queue.LIVE)
        self._grading.set()
        try:
            for held in batch.claims:
                self._grade_one(batch, suite, held)
                if self._judge.interrupted.is_set() or time.monotonic() - started > 2 * BATCH_SECONDS:
                    break
        except NoRoom as full:
            batch.obstacle = str(full)
        finally:
            with self._claims_lock:
                self._grading.clear()
                self._judge.interrupted.clear()
        if batch.claims[0].priority != queue.LIVE:
            fitting = len(batch.reports) * BATCH_SECONDS / (time.monotonic() - started)
            self._batch_size = max(1, min(int(fitting), 4 * self._batch_size, MAX_BATCH))

    def _grade_one(self, batch: Batch, suite: Suite, held: queue.Claim) -> None:
        """What comes of an interrupted run says nothing about it, so it is left out."""
        try:
            if not (files := batch.small_uploads.get(held.submission_id)):
                with self._database.reading() as db:
                    files = stored_files(db, held.submission_id)
            report = self._judge.grade(suite, suite.read(files), batch.term.seed)
            if not self._judge.interrupted.is_set():
                batch.reports[held] = report
        except NoRoom, OperationalError:
            raise
        except Exception:
            require_room()  # a full disk breaks things in many ways
            if not self._judge.interrupted.is_set():
                batch.faults[held] = _fault(held)

    def _current_suite(self, batch: Batch) -> Suite:
        """While the files are broken, the checks that were loaded before are still the current ones."""
        key = batch.term.id, batch.slug
        try:
            suite, obstacle = suite_of(batch.term, batch.slug), Refusal(OTHER_CHECKS)
        except Refusal as broken:
            if key not in self._last_working:
                raise
            suite, obstacle = self._last_working[key], broken
        if suite.fingerprint(batch.term.seed) != batch.fingerprint:
            raise obstacle
        self._last_working[key] = suite
        return suite

    def _look_out(self) -> None:
        """Interrupts a regrade or a slow run for an upload. It claims that first, so only one gives way."""
        while self._grading.wait() and not self._closed.wait(LOOKOUT_SECONDS):
            if not (claims := self._held) or time.monotonic() < self._safe_until:
                continue
            if claims[0].priority == queue.LIVE:  # which may run for minutes, so look less often
                self._safe_until = time.monotonic() + 3 * LOOKOUT_SECONDS
            with suppress(SQLAlchemyError):
                with self._database.reading() as db:
                    if not queue.must_give_way(db, claims[0]):
                        continue
                with self._claims_lock:
                    if self._grading.is_set() and not (self._urgent or self._closed.is_set()):
                        with self._database.writing() as db:
                            held = queue.claim(db, self._name, instead_of=self._held[0])
                        if held:
                            self._urgent = [held]
                            self._judge.interrupted.set()

    def _keep_leases(self) -> None:
        while not self._closed.wait(queue.LEASE.total_seconds() / 4):
            if claims := self._held + self._urgent + self._stranded:
                try:
                    with self._claims_lock:
                        with self._database.writing() as db:
                            queue.put_back(db, self._stranded, DATABASE_FAILED)
                            queue.renew(db, *claims)
                        self._stranded = []
                except SQLAlchemyError as error:
                    log.warning("The lease of run %d was not renewed: %s", claims[0].run_id, error)


def _log_result(batch: Batch, seconds: float) -> None:
    held = batch.claims[0]
    if held.priority == queue.LIVE and (report := batch.reports.get(held)):
        upload = {"run": held.run_id, "submission": held.submission_id, "assignment": batch.slug}
        log.info("Graded", extra=fields(**upload, verdict=report.verdict, seconds=round(seconds, 3)))


def _fault(held: queue.Claim) -> str:
    """Logs the exception that is being handled, and words it for staff."""
    log.exception("Run %d failed", held.run_id)
    return printable(traceback.format_exc()[-8000:])


def _in_season(term: Term) -> list[str]:
    dates = {slug: schedule(term.rules, slug) for slug in term.rules.assignments}
    moment = now()
    return [slug for slug, one in dates.items() if (one.release or moment) <= moment <= (one.due or moment)]
