"""Reads what a standing is worked out from, for one student or all, in the same number of queries."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session, contains_eager

from grader.scores import load_graces, within
from grader.scoring.marks import WrittenMark
from grader.scoring.schedule import Grace
from grader.scoring.score import Status
from grader.scoring.standing import Record, Standing, Standings
from grader.store.columns import now
from grader.store.models import Enrolment, Mark, MarkKind, Publication, Role, StoredScore, Term, User


class Scored(NamedTuple):
    points: Decimal
    bonus: Decimal
    passed: bool
    status: Status
    submission_id: int | None

    @property
    def total(self) -> Decimal:
        return self.points + self.bonus


class Passes(NamedTuple):
    by_assignment: dict[str, int]
    students: int


@dataclass(frozen=True)
class Row:
    student: Enrolment
    record: Record  # its scores are Scored; an unpublished mark is in it only for staff
    standing: Standing


def class_rows(db: Session, term: Term) -> list[Row]:
    """Every student, by username, as staff see them."""
    students = db.scalars(
        select(Enrolment)
        .join(Enrolment.user)
        .where(Enrolment.term_id == term.id, Enrolment.role == Role.STUDENT)
        .options(contains_eager(Enrolment.user))
        .order_by(User.username)
    ).all()
    return _rows(db, term, students, None, for_staff=True)


def row_of(db: Session, term: Term, student: Enrolment, *, for_staff: bool) -> Row:
    return _rows(db, term, [student], [student.id], for_staff=for_staff)[0]


def explanations(db: Session, enrolment_id: int) -> dict[str, list[str]]:
    """The arithmetic of each score, by assignment."""
    query = select(StoredScore.assignment, StoredScore.explanation)
    return dict(db.execute(query.where(StoredScore.enrolment_id == enrolment_id)).all())


def stored_score(db: Session, enrolment_id: int, slug: str) -> StoredScore | None:
    return db.get(StoredScore, (enrolment_id, slug))


def passes(db: Session, term_id: int) -> Passes:
    students = select(Enrolment.id).where(Enrolment.term_id == term_id, Enrolment.role == Role.STUDENT)
    counts = db.execute(
        select(StoredScore.assignment, func.count())
        .where(StoredScore.enrolment_id.in_(students), StoredScore.passed)
        .group_by(StoredScore.assignment)
    )
    return Passes(
        dict(counts.all()), db.execute(select(func.count()).select_from(students.subquery())).scalar_one()
    )


def _rows(
    db: Session, term: Term, students: Sequence[Enrolment], people: Collection[int] | None, *, for_staff: bool
) -> list[Row]:
    scores: dict[int, dict[str, Scored]] = defaultdict(dict)
    for person, slug, *values in db.execute(
        select(StoredScore.enrolment_id, StoredScore.assignment)
        .add_columns(*(getattr(StoredScore, name) for name in Scored._fields))
        .where(within(StoredScore.enrolment_id, StoredScore.assignment, term.id, people))
    ):
        scores[person][slug] = Scored(*values)

    published = set(db.scalars(select(Publication.test).where(Publication.term_id == term.id)))
    visible = term.rules.tests.keys() if for_staff else published
    tests: dict[int, dict[str, WrittenMark]] = defaultdict(dict)
    extensions: dict[int, dict[str, datetime]] = defaultdict(dict)
    for person, item, kind, points, until in db.execute(
        select(Mark.enrolment_id, Mark.item, Mark.kind, Mark.points, Mark.until).where(
            within(Mark.enrolment_id, Mark.item, term.id, people)
        )
    ):
        if kind is MarkKind.EXTENSION and until:
            extensions[person][item] = until
        elif item in visible and kind is MarkKind.EXCUSED:
            tests[person][item] = WrittenMark(None, item in published, excused=True)
        elif item in visible and kind is MarkKind.TEST:
            tests[person].setdefault(item, WrittenMark(points, item in published))

    graces: dict[int, dict[str, list[Grace]]] = defaultdict(dict)
    for (person, slug), owed in load_graces(db, term.id, people).items():
        graces[person][slug] = owed

    standings = Standings(term.rules, now(), for_staff=for_staff)
    rows = []
    for student in students:
        record = Record(
            scores=scores[student.id],
            tests=tests[student.id],
            group=student.lab_group,
            extensions=extensions[student.id],
            graces=graces[student.id],
        )
        rows.append(Row(student, record, standings.of(record)))
    return rows
