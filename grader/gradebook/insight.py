"""How a class is doing in one assignment. Everything counts students, so many uploads weigh no more."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from statistics import median
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session, undefer

from grader.gradebook.attention import Stuck, stuck
from grader.gradebook.records import roll, students_of
from grader.judge.report import Verdict
from grader.store.models import Enrolment, Run, StoredScore, Submission, Term

Failures = dict[str, str | None]  # a failed check -> its known mistake
Pairs = list[tuple[str, str | None]]


class Tally(NamedTuple):
    name: str
    ever: int  # students with it in some upload
    still: int  # those of them who have not passed, and have it in their latest


@dataclass(frozen=True)
class Insight:
    students: dict[int, Enrolment]
    uploads: int
    statuses: Counter[str]  # of the scores
    started: list[datetime]  # each student's first upload, in order
    passed: list[datetime]  # each student's first passing upload, in order
    checks: list[Tally]  # required ones, the most failed first
    mistakes: list[Tally]
    hours: list[Decimal]  # each student's latest figure, in order
    stuck: list[Stuck]
    failing: dict[int, Failures]  # in the latest graded upload of each student who has not passed

    @property
    def median_hours(self) -> Decimal:
        return median(self.hours)


def insight(db: Session, term: Term, slug: str, at: datetime) -> Insight:
    theirs = Submission.enrolment_id.in_(students_of(term.id)) & (Submission.assignment == slug)
    optional = _optional_checks(db, theirs)
    started: dict[int, datetime] = {}
    passed: dict[int, datetime] = {}
    hours: dict[int, Decimal] = {}
    failed: dict[int, list[Failures]] = defaultdict(list)
    uploads = 0
    for person, uploaded_at, spent, verdict, failures in db.connection().execute(
        select(Submission.enrolment_id, Submission.uploaded_at, Submission.hours, Run.verdict, Run.failures)
        .join(Submission.run)
        .where(theirs)
        .order_by(Submission.uploaded_at, Submission.id)
    ):
        uploads += 1
        started.setdefault(person, uploaded_at)
        if spent is not None:
            hours[person] = spent
        if verdict is Verdict.PASSED:
            passed.setdefault(person, uploaded_at)
        elif failures:
            failed[person].append({name: why for name, why in failures.items() if name not in optional})

    statuses = db.execute(
        select(StoredScore.status, func.count())
        .where(StoredScore.enrolment_id.in_(students_of(term.id)), StoredScore.assignment == slug)
        .group_by(StoredScore.status)
    )
    failing = {person: history[-1] for person, history in failed.items() if person not in passed}
    ever = [[pair for one in history for pair in one.items()] for history in failed.values()]
    still = [list(latest.items()) for latest in failing.values()]
    return Insight(
        uploads=uploads,
        statuses=Counter(dict(statuses.all())),
        started=list(started.values()),
        passed=list(passed.values()),
        checks=_tallies(ever, still, 0),
        mistakes=_tallies(ever, still, 1),
        hours=sorted(hours.values()),
        stuck=stuck(db, term.id, [slug], at),
        failing=failing,
        students=roll(db, term.id),
    )


def _optional_checks(db: Session, uploads: ColumnElement[bool]) -> set[str]:
    """By the newest report, so the page needs no course files. Skipping a bonus task is no failure."""
    graded = select(func.max(Run.id)).select_from(Submission).join(Submission.run)
    newest = db.scalar(graded.where(uploads, Run.verdict.is_not(None)))
    run = db.get(Run, newest, options=[undefer(Run.report_json)]) if newest else None
    report = run.full_report() if run else None
    return {check.name for check in report.checks if not check.required} if report else set()


def _tallies(ever: Sequence[Pairs], still: Sequence[Pairs], side: int) -> list[Tally]:
    """Of the checks (side 0) or the mistakes (side 1) in each student's pairs."""
    once, now = (
        Counter(name for pairs in students for name in {pair[side] for pair in pairs} if name)
        for students in (ever, still)
    )
    tallies = [Tally(name, count, now[name]) for name, count in once.items()]
    return sorted(tallies, key=lambda one: (-one.ever, -one.still, one.name))
