"""Spreads work for the judge over processes, with no server: a folder of uploads, or a course to verify."""

import contextlib
import functools
import gc
import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from grader.course.assignment import Assignment
from grader.intake.class_zip import as_folder
from grader.intake.disk import files_at, student_entries
from grader.judge.judge import Judge
from grader.judge.report import Report
from grader.judge.suite import Suite, load_suite
from grader.judge.verify import verify
from grader.refusal import Refusal
from grader.scoring.wording import counted
from grader.text import printable
from sandbox import kernel

_TURNS = 32  # for each process: enough to even out slow uploads, few enough to cost nothing


def grade_folder(
    assignment: Assignment, folder: Path, *, seed: int, jobs: int | None
) -> Iterator[tuple[str, Report, str | None]]:
    """Each student's name and report, and the reason if the upload was refused."""
    with contextlib.redirect_stdout(sys.stderr):  # a teacher's prints would spoil the JSON
        load_suite(assignment)  # a broken assignment is refused once, not for each student
    with as_folder(folder) as unpacked:
        entries = student_entries(unpacked)
        results = _in_parallel(functools.partial(_grade, assignment, seed), list(entries.values()), jobs)
        for student, (report, refusal) in zip(entries, results, strict=True):
            yield student, report, refusal


def verify_all(
    assignments: Sequence[Assignment], *, seeds: int, jobs: int | None
) -> Iterator[tuple[Assignment, str, list[str]]]:
    """Each assignment with a summary of what was tried, and its problems."""
    results = _in_parallel(functools.partial(_verify, seeds), assignments, jobs)
    for assignment, (summary, problems) in zip(assignments, results, strict=True):
        yield assignment, summary, problems


def _in_parallel[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], jobs: int | None
) -> Iterator[Result]:
    count = max(1, min(jobs or len(os.sched_getaffinity(0)), len(items)))
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _start_process, (os.getpid(),))
    try:
        yield from pool.map(work, items, chunksize=1 + len(items) // (_TURNS * count))
    finally:
        pool.shutdown(cancel_futures=True)


def _start_process(parent: int) -> None:
    kernel.die_with(parent)
    sys.stdout = sys.stderr
    gc.freeze()


@functools.cache
def _judge() -> Judge:
    """This process's own. Its sandbox ends by itself when the process does."""
    return Judge()


@functools.cache
def _prepared(assignment: Assignment, seed: int) -> Suite:
    _judge().prepare(suite := load_suite(assignment), seed)
    return suite


def _grade(assignment: Assignment, seed: int, entry: Path) -> tuple[Report, str | None]:
    suite = _prepared(assignment, seed)
    try:
        upload = suite.read(files_at(entry))
    except Refusal as refusal:
        return Report(assignment=assignment.name, passed=False, checks=[]), printable(str(refusal))
    return _judge().grade(suite, upload, seed).for_student(), None


def _verify(seeds: int, assignment: Assignment) -> tuple[str, list[str]]:
    _judge().start(assignment)
    try:
        suite = load_suite(assignment)
        counts = {"check": len(suite.checks), "mistake": len(suite.mistakes), "seed": seeds}
    except Refusal as refusal:
        return "cannot be loaded", [str(refusal)]
    summary = ", ".join(counted(count, what) for what, count in counts.items())
    return summary, list(verify(_judge().sandbox(assignment), suite, range(seeds)))
