"""`grader regrade` of 2,000 distinct submissions, start-up included, against pytest in bubblewrap"""

import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from sqlalchemy import func, insert, select

from benchmarks.calls import ASSIGNMENT, SOURCE, pytest_ms
from benchmarks.timing import header, in_turns, row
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
from tests.server.installation import STACKS
from tests.server.services import PostgreSQL, Redis, eventually
from tests.server.stack import GRADER, grader, stop

SUBMISSIONS, STUDENTS = 2000, 400
CORES = sorted(os.sched_getaffinity(0))[:2]


def main():
    header("Stack", "2 workers", "pytest on both cores", "1 worker", "1 worker on 1 core")
    for kind, name in STACKS.items():
        first, *rest = (partial(regrade_seconds, kind, *size) for size in ((2, 2), (1, 2), (1, 1)))
        two, *others = in_turns(3, first, pytest_seconds, *rest)
        row(name, f"{two:.1f} s", *(f"{seconds:.1f} s ({seconds / two:.2f}x)" for seconds in others))


def pytest_seconds():
    with on_cores(2), ThreadPoolExecutor(2) as both:
        return SUBMISSIONS / sum(1000 / ms for ms in both.map(pytest_ms, [SOURCE] * 2, [30] * 2))


@contextmanager
def on_cores(count):
    """Whatever is started meanwhile stays on them."""
    every = os.sched_getaffinity(0)
    os.sched_setaffinity(0, CORES[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, every)


def regrade_seconds(kind, workers, cores):
    """Celery's workers are running already, as they are at a site; the pool starts with the command."""
    with on_cores(cores), ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        database_url = broker_url = None
        if kind == "postgresql":
            cleanup.callback((postgresql := PostgreSQL()).remove)
            cleanup.callback((redis := Redis()).stop)
            database_url, broker_url = postgresql.new_database(), redis.url
        settings = Settings(
            data_dir=folder, database_url=database_url, broker_url=broker_url, workers=workers
        )
        database = cleanup.enter_context(closing(open_database(settings)))
        with database.writing() as db:
            fill(db)
        if broker_url:
            environment = os.environ | settings.environment()
            cleanup.callback(
                stop, subprocess.Popen([*GRADER, "worker"], env=environment, stdout=subprocess.DEVNULL)
            )
            eventually(lambda: broker.connect(broker_url).exists(broker.WORKER_ALIVE))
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
