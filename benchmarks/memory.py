"""The memory of one worker and its warm parent over 10,000 runs"""

import re
import secrets
import time
from pathlib import Path

from sqlalchemy import func, select

from benchmarks.calls import ASSIGNMENT, SOURCE
from benchmarks.deadline import distinct
from benchmarks.timing import header, row
from grader.accounts.people import enrol
from grader.course.catalog import find_course
from grader.store.columns import now
from grader.store.models import Run
from grader.submissions.accept import HandIn, store
from grader.terms import open_term, suite_of
from tests.server.installation import children, installation

STEPS = (100, 1000, 2500, 5000, 7500, 10_000)
ENDINGS = [""] * 8 + ["raise ValueError('no')", "import os; os._exit(1)"]


def main():
    print("Every upload is different. One in ten raises an error, and one in ten crashes.\n")
    header("Runs", "Worker", "Its descriptors", "Warm parent", "Its children")
    with installation("sqlite", workers=1) as site:
        with site.database.writing() as db:
            term = open_term(db, find_course(ASSIGNMENT.parent))
        [worker] = site.workers()
        for done, runs in zip((0, *STEPS), STEPS, strict=False):
            for first in range(done, runs, 100):
                hand_in(site, term, range(first, first + 100))
            while graded(site) < runs:
                assert site.workers() == [worker]
                time.sleep(1)
            parent = children(worker)[-1]  # the newest, which is this course's
            descriptors = len(list(Path(f"/proc/{worker}/fd").iterdir()))
            row(f"{runs:,}", resident(worker), descriptors, resident(parent), len(children(parent)))


def hand_in(site, term, numbers):
    fingerprint = suite_of(term, "calls").fingerprint(term.seed)
    with site.database.writing() as db:
        students = [enrol(db, term, secrets.token_hex(6)) for _ in range(20)]
        for number in numbers:
            files = distinct({"calls.py": f"{SOURCE}\n{ENDINGS[number % len(ENDINGS)]}"}, number)
            store(db, students[number % len(students)], "calls", HandIn(files, now(), ""), fingerprint)


def graded(site):
    with site.database.reading() as db:
        return db.scalar(select(func.count(Run.finished_at)))


def resident(pid):
    kilobytes = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]
    return f"{int(kilobytes) / 1024:.1f} MB"
