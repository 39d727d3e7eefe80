"""Who and what needs the staff now."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import and_, func, select
from sqlalchemy.orm import Session

from grader.course.moments import first_instant
from grader.course.rules import Rules
from grader.gradebook.bulk import collector_paused
from grader.gradebook.records import Row, class_rows, publications, students_of
from grader.gradebook.sheet import filters_of
from grader.scoring.schedule import open_until, schedule
from grader.scoring.score import Status
from grader.store.models import Enrolment, Regrade, RegradeState, StoredScore, Submission, Term

STUCK_UPLOADS = 3
STUCK_SILENCE = timedelta(days=2)
_NOT_PASSING = (Status.FAILING, Status.PARTIAL)


class Stuck(NamedTuple):
    """Has not passed, and has either tried often or stopped trying."""

    enrolment_id: int
    assignment: str
    uploads: int
    last_at: datetime
    last_id: int


class DueTest(NamedTuple):
    slug: str
    unmarked: int  # students
    published: bool


@dataclass(frozen=True)
class Attention:
    students: dict[int, Enrolment]
    passed: Counter[str]  # students, by assignment
    late: Counter[str]
    failing: Counter[str]
    filtered: dict[str, int]  # how many students each of the gradebook's filters keeps
    stuck: list[Stuck]  # only those who can still upload
    tests: list[DueTest]  # written, and not yet fully marked and published
    open_regrades: list[Regrade]


def stuck(db: Session, term_id: int, slugs: Collection[str], at: datetime) -> list[Stuck]:
    """Most uploads first."""
    uploads, last_at = func.count(), func.max(Submission.uploaded_at)
    same_cell = and_(
        Submission.enrolment_id == StoredScore.enrolment_id, Submission.assignment == StoredScore.assignment
    )
    rows = db.execute(
        select(StoredScore.enrolment_id, StoredScore.assignment, uploads, last_at, func.max(Submission.id))
        .join(Submission, same_cell)
        .where(StoredScore.enrolment_id.in_(students_of(term_id)), StoredScore.assignment.in_(slugs))
        .where(StoredScore.status.in_(_NOT_PASSING))
        .group_by(StoredScore.enrolment_id, StoredScore.assignment)
        .having((uploads >= STUCK_UPLOADS) | (last_at <= at - STUCK_SILENCE))
        .order_by(uploads.desc(), last_at.desc())
    )
    return list(map(Stuck._make, rows))


@collector_paused()
def attention(db: Session, term: Term, at: datetime) -> Attention:
    rules, rows = term.rules, class_rows(db, term)
    passed, late, failing = Counter[str](), Counter[str](), Counter[str]()
    scores = Counter(
        (slug, one.passed, one.status) for row in rows for slug, one in row.record.scores.items()
    )
    for (slug, is_passed, status), count in scores.items():
        passed[slug] += count * is_passed
        late[slug] += count * (status == Status.LATE)
        failing[slug] += count * (status in _NOT_PASSING)
    regrades = select(Regrade).where(Regrade.term_id == term.id, Regrade.state == RegradeState.OPEN)
    return Attention(
        students={row.student.id: row.student for row in rows},
        passed=passed,
        late=late,
        failing=failing,
        filtered={key: sum(bool(one.keeps(row)) for row in rows) for key, one in filters_of(rules).items()},
        stuck=_still_open(rules, rows, stuck(db, term.id, list(rules.assignments), at), at),
        tests=_due_tests(rules, rows, publications(db, term), at),
        open_regrades=list(db.scalars(regrades.order_by(Regrade.id))),
    )


def _still_open(rules: Rules, rows: Sequence[Row], everybody: list[Stuck], at: datetime) -> list[Stuck]:
    records = {row.student.id: row.record for row in rows}

    def is_open(one: Stuck) -> bool:
        slug, record = one.assignment, records[one.enrolment_id]
        dates = schedule(rules, slug, group=record.group, extension=record.extensions.get(slug))
        return at <= (open_until(dates, record.graces.get(slug, ())) or at)

    return [one for one in everybody if one.enrolment_id in records and is_open(one)]


def _due_tests(rules: Rules, rows: Sequence[Row], published: Collection[str], at: datetime) -> list[DueTest]:
    due = []
    for slug, test in rules.tests.items():
        unmarked = sum(slug not in row.record.tests for row in rows)
        written = unmarked < len(rows) or (test.date and first_instant(test.date, rules.zone) <= at)
        if rows and written and (unmarked or slug not in published):
            due.append(DueTest(slug, unmarked, slug in published))
    return due
