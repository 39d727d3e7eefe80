"""Uploads that arrive while something breaks, and the proof that none of them suffered."""

import os
import random
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from http.client import HTTPException
from itertools import cycle
from typing import NamedTuple

from sqlalchemy import func, select, update
from sqlalchemy.exc import OperationalError

from grader.intake.upload import File
from grader.jobs import broker, queue
from grader.jobs.batch import OTHER_CHECKS
from grader.judge.report import Verdict
from grader.store.columns import now
from grader.store.models import Run, RunState, StoredScore, Submission
from grader.terms import current_fingerprints
from tests.server.crowd import crowd
from tests.server.services import eventually
from tests.server.stack import GRADER, is_healthy, stop

UPLOADS_A_SECOND = 25
NOT_STORED = "If you were uploading, send it again"
# Right only if its scratch folder works, and slow enough to be caught half-way.
KEEPS_A_FILE = "import time\nnp.save('cache.npy', np.zeros(10**5))\ntime.sleep(0.1)\n"


class Receipt(NamedTuple):
    submission_id: int
    verdict: Verdict  # the right one
    sent: datetime
    acknowledged: datetime


class Drill:
    """With `hurry`, the leases of dead workers end at once: that stands for 15 seconds of waiting."""

    def __init__(self, site, students, *, hurry=False):
        self.site, self.hurry = site, hurry
        self.receipts, self.sent_again = [], 0
        self._calm_since = time.monotonic()
        self._students = cycle(crowd(site, students))
        self._samples = cycle(
            [
                (site.solution_with(KEEPS_A_FILE), Verdict.PASSED),
                (site.sample("wrong"), Verdict.WRONG_ANSWER),
                (site.sample("right"), Verdict.PASSED),
            ]
        )

    def suffer(self, fault, uploads):
        """Returns once the fault is over and each upload is acknowledged."""
        with ThreadPoolExecutor(min(uploads, 100)) as senders:
            start = time.monotonic()
            sending = [
                senders.submit(self.hand_in, *next(self._samples), start + number / UPLOADS_A_SECOND)
                for number in range(uploads)
            ]
            time.sleep(uploads / UPLOADS_A_SECOND / 4)
            fault(self)
            self._calm_since = time.monotonic()
            for one in sending:
                one.result()

    def hand_in(self, files, verdict, at=0.0):
        """Sends one form until it is acknowledged, as a student would."""
        student = next(self._students)
        form = student.form(files)
        time.sleep(max(0, at - time.monotonic()))
        sent = now()

        def acknowledged():
            with suppress(OSError, HTTPException):
                if (answer := student.send(form)).status == 303:
                    return int(answer.location.rpartition("/")[2])
                assert answer.status == 503 and NOT_STORED in answer.text, answer
            self.sent_again += 1
            time.sleep(1)
            return None

        self.receipts.append(receipt := Receipt(eventually(acknowledged), verdict, sent, now()))
        return receipt.submission_id

    def expect_refusal(self):
        """Of an upload too large for any room that is left."""
        student, data = next(self._students), File("data.bin", random.Random(0).randbytes(12 * 2**20))
        answer = student.send(student.form([*self.site.sample("right"), data]))
        assert answer.status == 503 and NOT_STORED in answer.text, answer

    def runs(self, *conditions):
        with self.site.database.reading() as db:
            return db.scalars(select(Run).where(*conditions)).all()

    def busy_worker(self, submission_id=None):
        """One that is in the middle of a run: of this upload, of a backlog, or else of a new slow one."""
        if not submission_id and len(self.runs(Run.state == RunState.QUEUED)) > 10:
            return eventually(self.site.workers)[0]
        wanted = submission_id or self.hand_in(self.site.solution_with(_sleep(0.7)), Verdict.PASSED)

        def holder():
            self.end_dead_leases()
            [run] = self.runs(Run.submission_id == wanted)
            if run.finished_at and not submission_id:  # missed it
                return self.busy_worker()
            return run.state is RunState.RUNNING and _pid(run) in self.site.workers() and _pid(run)

        return eventually(holder)

    def expect_every_worker_to_work(self):
        def all_are_busy():
            if len(self.runs(Run.finished_at.is_(None))) < self.site.settings.workers:
                self.hand_in(self.site.solution_with(_sleep(0.7)), Verdict.PASSED)
            busy = {_pid(run) for run in self.runs(Run.state == RunState.RUNNING)}
            return busy >= set(self.site.workers())

        eventually(all_are_busy)

    def end_dead_leases(self):
        if self.hurry:
            for run in self.runs(Run.state == RunState.RUNNING):
                if _pid(run) not in self.site.workers():
                    with self.site.database.writing() as db:
                        db.execute(update(Run).where(Run.lease == run.lease).values(lease_until=now()))

    def recover(self):
        """The seconds from the last fault's end until every upload has its result and the site is well."""

        def is_over():
            with suppress(OperationalError):
                self.end_dead_leases()
                return not self.runs(Run.finished_at.is_(None)) and is_healthy(self.site.url)

        eventually(is_over, 180)
        return time.monotonic() - self._calm_since

    def verify(self):
        with self.site.database.reading() as db:
            checks = current_fingerprints(db, self.site.term.id)["bayes"]
            rows = db.execute(select(Submission, Run).join(Run, Run.submission_id == Submission.id)).all()
            scores = dict(db.execute(select(StoredScore.enrolment_id, StoredScore.passed)).all())
            stored = db.scalar(select(func.count(Submission.id)))
        receipts = {receipt.submission_id: receipt for receipt in self.receipts}
        assert len(self.receipts) == len(receipts) == stored
        assert sorted(upload.id for upload, _ in rows) == sorted(receipts), "one run for each, and no other"
        passed = {}
        for upload, run in rows:
            receipt = receipts[upload.id]
            result = run.state, run.counts, run.verdict, run.fingerprint
            assert result == (RunState.DONE, True, receipt.verdict, checks), (result, run.trouble)
            assert receipt.sent <= upload.uploaded_at <= receipt.acknowledged
            passed[upload.enrolment_id] = passed.get(upload.enrolment_id) or run.passed
        assert scores == passed

    def verify_nothing_is_left(self):
        """While the site runs, and after it has stopped."""
        site = self.site
        eventually(lambda: not site.orphans() and len(site.workers()) == site.settings.workers, 15)
        site.stop()
        with suppress(AssertionError):
            eventually(lambda: not site.orphans() and not any(site.scratch.iterdir()), 15)
        assert not (left := [*site.orphans(), *site.scratch.iterdir()]), left


def kill_a_worker(drill):
    os.kill(drill.busy_worker(), signal.SIGKILL)


def kill_the_warm_parents(drill):
    drill.busy_worker()
    for pid in eventually(drill.site.warm_parents):
        os.kill(pid, signal.SIGKILL)


def kill_the_workers_with_their_warm_parents(drill):
    drill.busy_worker()
    for pid in [*drill.site.warm_parents(), *drill.site.workers()]:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def kill_the_web_process(drill):
    drill.busy_worker()
    drill.site.processes["serve"].kill()
    drill.hand_in(drill.site.sample("right"), Verdict.PASSED)


def kill_celerys_main_process(drill):
    drill.busy_worker()
    drill.site.processes["worker"].kill()


def flush_redis(drill):
    with closing(broker.connect(drill.site.redis.url)) as redis:
        redis.flushall()


def freeze_redis(drill):
    drill.site.redis.process.send_signal(signal.SIGSTOP)
    try:
        _go_on_without_redis(drill, 1 if drill.hurry else 7)  # 7 s outlasts every socket's timeout
    finally:
        drill.site.redis.process.send_signal(signal.SIGCONT)
    drill.expect_every_worker_to_work()


def restart_redis(drill):
    drill.busy_worker()
    drill.site.redis.stop()
    try:
        _go_on_without_redis(drill, 1.5 if drill.hurry else 7)  # a task ends meanwhile
    finally:
        drill.site.redis.start()
    drill.expect_every_worker_to_work()


def restart_postgresql(drill):
    drill.busy_worker()
    drill.site.postgresql.process.send_signal(signal.SIGQUIT)  # no checkpoint: it starts by recovering
    drill.hand_in(drill.site.sample("right"), Verdict.PASSED)


def fill_the_databases_disk(drill):
    drill.busy_worker()
    with drill.site.full(drill.site.data):
        drill.expect_refusal()
        time.sleep(1 if drill.hurry else 7)


def fill_the_scratch_disk(drill):
    drill.busy_worker()
    with drill.site.full(drill.site.scratch):
        drill.expect_refusal()
        upload = drill.hand_in(drill.site.solution_with(KEEPS_A_FILE), Verdict.PASSED)
        eventually(lambda: drill.runs(Run.submission_id == upload, Run.trouble.is_not(None)))
        assert drill.runs(Run.submission_id == upload, Run.verdict.is_(None), Run.attempts <= 1)
        time.sleep(0 if drill.hurry else 7)  # long enough to use up every attempt


def leave_only_a_worker_with_older_checks(drill):
    site = drill.site
    older = shutil.copytree(site.folder, site.root / "older")
    with (older / "bayes/checks.py").open("a") as checks:
        checks.write("# as they were\n")
    script = 'mount --bind "$1" "$2" && shift 2 && exec "$@"'
    command = ["unshare", "--mount", "sh", "-c", script, "sh", older, site.folder, *GRADER, "worker"]
    with site.supervision, _running(site.spawn(command)):
        stop(site.processes["worker"])
        upload = drill.hand_in(site.sample("right"), Verdict.PASSED)
        eventually(lambda: drill.runs(Run.submission_id == upload, Run.trouble == OTHER_CHECKS))


def kill_every_worker_that_takes_one_upload(drill):
    """Comes after `verify`: this one upload is meant to end with no result."""
    drill.hurry = True
    upload = drill.hand_in(drill.site.solution_with(_sleep(5)), None)
    for _ in range(queue.MAX_ATTEMPTS):
        os.kill(pid := drill.busy_worker(upload), signal.SIGKILL)
        eventually(lambda pid=pid: pid not in drill.site.workers())
    drill.recover()
    run = drill.site.run_of(upload)
    assert (run.state, run.verdict) == (RunState.FAILED, None), (run.state, run.attempts)
    assert "worker stopped" in run.trouble, run.trouble


def faults_of(site):
    """Those that apply to its stack, and that this machine allows."""
    faults = [kill_the_warm_parents, kill_a_worker]
    if site.redis:
        faults += [flush_redis, freeze_redis, restart_redis, restart_postgresql, kill_celerys_main_process]
    if site.has_small_disks:
        faults += [fill_the_scratch_disk, fill_the_databases_disk]
    if site.has_small_disks and site.redis:
        faults += [leave_only_a_worker_with_older_checks]
    return [*faults, kill_the_workers_with_their_warm_parents, kill_the_web_process]


def _go_on_without_redis(drill, seconds):
    drill.hand_in(drill.site.sample("right"), Verdict.PASSED)
    assert not is_healthy(drill.site.url)
    time.sleep(seconds)


@contextmanager
def _running(process):
    try:
        yield
    finally:
        stop(process)


def _sleep(seconds):
    return f"import time\ntime.sleep({seconds})\n"


def _pid(run):
    return int(run.worker.rpartition(":")[2])
