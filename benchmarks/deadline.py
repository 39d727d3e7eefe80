"""Deadline night: 600 students upload rpz/bayes within a minute, and half of them fail"""

import os
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sqlalchemy import func, select

from benchmarks.calls import ASSIGNMENT, SOURCE, pytest_ms
from benchmarks.timing import header, in_turns, median_ms, row
from grader.course.catalog import find_course
from grader.demo.samples import as_files
from grader.judge.report import Verdict
from grader.store.models import Run
from grader.terms import open_term, suite_of
from tests.server.crowd import crowd
from tests.server.installation import STACKS, descendants, installation

STUDENTS, SECONDS = 600, 60
WARMING_UPLOADS, ROUNDS, UPLOADS_A_ROUND = 40, 15, 5


def main(kinds=STACKS):
    print("Times run from sending the upload to having the page with its result.\n")
    header("Stack", "Errors", "Median", "95 %", "99 %", "Slowest", "Within 1 s", "CPU for each, all told")
    idle = {}
    for kind in kinds:
        with installation(kind) as site:
            row(STACKS[kind], *rush(site))
            idle[kind] = idle_and_pytest_ms(site)
    print("\nOne upload of 30 calls to an idle site.\n")
    header("Stack", "Median", "pytest in bubblewrap")
    for kind, (ms, peer) in idle.items():
        row(STACKS[kind], f"{ms:.0f} ms", f"{peer:.0f} ms ({peer / ms:.1f}x)")


def rush(site):
    """Students arrive at random, whether or not the site keeps up. No two uploads are the same."""
    suite, rng = suite_of(site.term, "bayes"), random.Random(0)
    mistakes = [suite.spoiled(mistake) for mistake in suite.mistakes if not mistake.slow]
    first, *students = crowd(site, STUDENTS + 1)
    forms = [
        student.form(distinct(rng.choice(mistakes) if number % 2 else suite.solution, number))
        for number, student in enumerate(students)
    ]
    first.see_result(first.form(as_files(suite.solution)))

    def visit(student, form, due):
        student.see_result(form)
        return 1000 * (time.monotonic() - due)

    cpu, start, visits = cpu_seconds(), time.monotonic(), []
    arrivals = sorted(start + rng.uniform(0, SECONDS) for _ in students)
    with ThreadPoolExecutor(STUDENTS) as browsers:
        for student, form, due in zip(students, forms, arrivals, strict=True):
            time.sleep(max(0, due - time.monotonic()))
            visits.append(browsers.submit(visit, student, form, due))
    cpu = cpu_seconds() - cpu
    times = [one.result() for one in visits if not one.exception()]
    with site.database.reading() as db:
        passed, judged = db.execute(
            select(func.count().filter(Run.verdict == Verdict.PASSED), func.count(Run.verdict))
        ).one()
    assert len(times) < STUDENTS or (passed, judged) == (STUDENTS // 2 + 1, STUDENTS + 1), (passed, judged)
    percentiles = statistics.quantiles(times, n=100, method="inclusive")
    return (
        STUDENTS - len(times),
        *(f"{ms:.0f} ms" for ms in (percentiles[49], percentiles[94], percentiles[98], max(times))),
        f"{sum(ms <= 1000 for ms in times) / STUDENTS:.1%}",
        f"{1000 * cpu / STUDENTS:.0f} ms",
    )


def idle_and_pytest_ms(site):
    with site.database.writing() as db:
        term = open_term(db, find_course(ASSIGNMENT.parent))
    students = enumerate(crowd(site, WARMING_UPLOADS + ROUNDS * (UPLOADS_A_ROUND + 1), term, "calls"))
    uploads = iter([(one, one.form(distinct({"calls.py": SOURCE}, number))) for number, one in students])

    def visit():
        student, form = next(uploads)
        assert "Passed" in student.see_result(form).text

    for _ in range(WARMING_UPLOADS):  # until each worker has a warm parent for this course
        visit()
    return in_turns(
        ROUNDS, lambda: median_ms(visit, UPLOADS_A_ROUND, pause=0.1), lambda: pytest_ms(repeats=1)
    )


def distinct(sources, number):
    return as_files({name: f"{text}\nVERSION = {number}\n" for name, text in sources.items()})


def cpu_seconds():
    """Of this process and all below it, ended or not: the site, its servers and the students."""
    ticks = 0
    for pid in (os.getpid(), *descendants(os.getpid())):
        try:
            ticks += sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[11:15]))
        except OSError:  # it has just ended
            continue
    return ticks / os.sysconf("SC_CLK_TCK")
