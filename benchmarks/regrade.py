"""`grader regrade` of 2,000 distinct submissions, start-up included, against pytest in bubblewrap"""

import os
import subprocess
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from sqlalchemy import func, insert, select

from benchmarks.calls import ASSIGNMENT, SOURCE, pytest_ms
from benchmarks.timing import header, row
from grader.accounts.people import enrol
from grader.course.catalog import find_course
from grader.jobs import broker
from grader.jobs.queue import LIVE
from grader.judge.report import Verdict
from grader.settings import Settings
from grader.store.columns import now
from grader.store.database import open_database
from grader.store.models import Run, RunState, StoredScore, Submission, SubmittedFile
from grader.terms import open_term
from tests.server.services import PostgreSQL, Redis, eventually
from tests.server.stack import GRADER, grader, stop

SUBMISSIONS, STUDENTS = 2000, 400
PEER_CORES = 2


def main():
    peer = SUBMISSIONS * pytest_ms() / 1000 / PEER_CORES
    print(f"At its best, pytest needs {peer:.0f} s: its median, shared perfectly by {PEER_CORES} cores.\n")
    header("Stack", "Workers", "Time", "Each", "Against pytest", "Against 1 worker")
    with ExitStack() as servers:
        postgresql, redis = PostgreSQL(), Redis()
        servers.callback(postgresql.remove)
        servers.callback(redis.stop)
        for name in ("SQLite, own pool", "PostgreSQL, Celery"):
            seconds = {}
            for workers in (1, 2):
                celery = "Celery" in name
                urls = (postgresql.new_database(), redis.url) if celery else (None, None)
                seconds[workers] = took = regrade_seconds(workers, *urls)
                ratios = f"{peer / took:.0f}x", f"{seconds[1] / took:.2f}x"
                row(name, workers, f"{took:.1f} s", f"{1000 * took / SUBMISSIONS:.1f} ms", *ratios)


def regrade_seconds(workers, database_url, broker_url):
    """Celery's workers are running already, as they are at a site; the pool starts with the command."""
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        settings = Settings(
            data_dir=folder, database_url=database_url, broker_url=broker_url, workers=workers
        )
        database = cleanup.enter_context(closing(open_database(settings)))
        with database.writing() as db:
            fill(db)
        if broker_url:
            (redis := broker.connect(broker_url)).flushall()
            environment = os.environ | settings.environment()
            cleanup.callback(
                stop, subprocess.Popen([*GRADER, "worker"], env=environment, stdout=subprocess.DEVNULL)
            )
            eventually(lambda: redis.exists(broker.WORKER_ALIVE))
            time.sleep(2)
        start = time.perf_counter()
        done = grader(settings, "regrade", "bench", "--yes")
        seconds = time.perf_counter() - start
        assert done.returncode == 0, done.stderr
        with database.reading() as db:
            assert (
                db.scalar(select(func.count()).where(Run.counts, Run.verdict == Verdict.PASSED))
                == SUBMISSIONS
            )
            assert db.scalar(select(func.count()).where(StoredScore.passed)) == STUDENTS
        return seconds


def fill(db):
    """Right uploads, each different from the rest, which older checks failed."""
    term = open_term(db, find_course(ASSIGNMENT.parent))
    people = [enrol(db, term, f"student{number}").id for number in range(STUDENTS)]
    owners = {number: people[number % STUDENTS] for number in range(1, SUBMISSIONS + 1)}
    db.execute(
        insert(Submission).values(assignment="calls", uploaded_at=now()),
        [{"id": n, "enrolment_id": one, "number": n, "request_key": str(n)} for n, one in owners.items()],
    )
    db.execute(
        insert(SubmittedFile).values(position=0, name="calls.py"),
        [{"submission_id": n, "data": f"{SOURCE}\n\nVERSION = {n}\n".encode()} for n in owners],
    )
    failed = {"state": RunState.DONE, "verdict": Verdict.WRONG_ANSWER, "share": 0, "fingerprint": "older"}
    db.execute(
        insert(Run).values(counts=True, priority=LIVE, finished_at=now(), **failed),
        [{"submission_id": n, "enrolment_id": one} for n, one in owners.items()],
    )
