"""Reads what a standing is worked out from, for one student or all, in the same number of queries."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from sqlalchemy import Select, Text, and_, select, type_coerce
from sqlalchemy.orm import Session

from grader.accounts.people import lock_enrolments, people_in
from grader.refusal import Refusal
from grader.scores import among, load_exams, load_graces, within
from grader.scoring.marks import WrittenMark
from grader.scoring.schedule import Grace
from grader.scoring.score import Status
from grader.scoring.standing import Record, Standing, Standings
from grader.store.columns import now
from grader.store.models import (
    Case,
    CaseState,
    CreditGrant,
    CurrentChecks,
    Enrolment,
    Grade,
    Mark,
    MarkKind,
    Publication,
    Role,
    Run,
    StoredScore,
    Term,
)

_FROM_AN_UPLOAD = {Status.ON_TIME, Status.LATE, Status.PARTIAL, Status.FAILING}


class Scored(NamedTuple):
    points: Decimal
    bonus: Decimal
    passed: bool
    status: Status
    submission_id: int | None

    @property
    def total(self) -> Decimal:
        return self.points + self.bonus


@dataclass(frozen=True, slots=True)
class Row:
    student: Enrolment
    record: Record  # its scores are Scored; an unpublished mark is in it only for staff
    standing: Standing
    older: Collection[str]  # assignments whose score rests on a verdict of older checks; only for staff
    unmarked: Collection[str]  # assignments that were handed in, and wait for a mark by hand


def class_rows(db: Session, term: Term) -> list[Row]:
    """Every student, by username, as staff see them."""
    return _rows(db, term, roll(db, term.id).values(), None, for_staff=True)


def rows_of(db: Session, term: Term, people: Collection[int], *, lock: bool = False) -> list[Row]:
    """As staff see them. With `lock`, they stay true until the transaction ends."""
    if lock:
        lock_enrolments(db, term.id, people)
        term = db.get_one(Term, term.id, populate_existing=True)
    students = roll(db, term.id, people)
    if students.keys() != set(people):
        raise Refusal(f"Not saved: one of these is not a student of {term.slug}. Reload the page.")
    return _rows(db, term, students.values(), people, for_staff=True)


def row_of(db: Session, term: Term, student: Enrolment, *, for_staff: bool) -> Row:
    return _rows(db, term, [student], [student.id], for_staff=for_staff)[0]


def explanations(db: Session, enrolment_id: int) -> dict[str, list[str]]:
    """The arithmetic of each score, by assignment."""
    query = select(StoredScore.assignment, StoredScore.explanation)
    return dict(db.execute(query.where(StoredScore.enrolment_id == enrolment_id)).all())


def stored_score(db: Session, enrolment_id: int, slug: str) -> StoredScore | None:
    return db.get(StoredScore, (enrolment_id, slug))


def published_tests(db: Session, term_id: int) -> set[str]:
    return set(db.scalars(select(Publication.test).where(Publication.term_id == term_id)))


def students_of(term_id: int) -> Select[int]:
    """Their enrolments' ids. Staff's own trial uploads are in no statistic or export."""
    return select(Enrolment.id).where(Enrolment.term_id == term_id, Enrolment.role == Role.STUDENT)


def roll(db: Session, term_id: int, people: Collection[int] | None = None) -> dict[int, Enrolment]:
    """Every student with their user, by the enrolment's id, in the order of usernames."""
    return {student.id: student for student in people_in(db, term_id, Role.STUDENT, only=people)}


def _scores(db: Session, term_id: int, people: Collection[int] | None) -> dict[int, dict[str, Scored]]:
    """A class has few distinct scores, so each is converted once."""

    @cache
    def values(points: str, bonus: str, passed: bool, status: str) -> tuple[Decimal, Decimal, bool, Status]:
        return Decimal(points), Decimal(bonus), passed, Status(status)

    query = select(
        StoredScore.enrolment_id,
        StoredScore.assignment,
        type_coerce(StoredScore.points, Text),
        type_coerce(StoredScore.bonus, Text),
        StoredScore.passed,
        type_coerce(StoredScore.status, Text),
        StoredScore.submission_id,
    ).where(within(StoredScore.enrolment_id, StoredScore.assignment, term_id, people))
    scores: dict[int, dict[str, Scored]] = defaultdict(dict)
    for part in db.connection().execute(query).partitions(1000):
        for person, slug, points, bonus, passed, status, submission_id in part:
            scores[person][slug] = Scored(*values(points, bonus, passed, status), submission_id)
    return scores


def _older(db: Session, term_id: int, people: Collection[int] | None) -> dict[int, set[str]]:
    older: dict[int, set[str]] = defaultdict(set)
    for person, slug in db.execute(
        select(StoredScore.enrolment_id, StoredScore.assignment)
        .join(Run, and_(Run.submission_id == StoredScore.submission_id, Run.counts))
        .join(CurrentChecks, CurrentChecks.assignment == StoredScore.assignment)
        .where(
            within(StoredScore.enrolment_id, StoredScore.assignment, term_id, people),
            StoredScore.status.not_in([Status.EXCUSED, Status.OVERRIDDEN]),
            CurrentChecks.term_id == term_id,
            CurrentChecks.fingerprint != Run.fingerprint,
        )
    ):
        older[person].add(slug)
    return older


def _rows(
    db: Session, term: Term, students: Iterable[Enrolment], people: Collection[int] | None, *, for_staff: bool
) -> list[Row]:
    rules, scores = term.rules, _scores(db, term.id, people)
    older = _older(db, term.id, people) if for_staff else {}

    published = published_tests(db, term.id)
    visible = rules.tests.keys() if for_staff else published
    tests: dict[int, dict[str, WrittenMark]] = defaultdict(dict)
    extensions: dict[int, dict[str, datetime]] = defaultdict(dict)
    marked: set[tuple[int, str, str]] = set()
    for person, item, kind, part, points, until in db.connection().execute(
        select(Mark.enrolment_id, Mark.item, Mark.kind, Mark.part, Mark.points, Mark.until).where(
            within(Mark.enrolment_id, Mark.item, term.id, people), Mark.kind != MarkKind.BONUS
        )
    ):
        if kind is MarkKind.EXTENSION and until:
            extensions[person][item] = until
        elif kind is MarkKind.PART:
            marked.add((person, item, part))
        elif item in visible and kind is MarkKind.EXCUSED:
            tests[person][item] = WrittenMark(None, item in published, excused=True)
        elif item in visible and kind is MarkKind.TEST:
            tests[person].setdefault(item, WrittenMark(points, item in published))

    graces: dict[int, dict[str, list[Grace]]] = defaultdict(dict)
    for (person, slug), owed in load_graces(db, term.id, people).items():
        graces[person][slug] = owed

    exams = load_exams(db, term.id, people)
    granted = set(
        db.scalars(select(CreditGrant.enrolment_id).where(among(CreditGrant.enrolment_id, term.id, people)))
    )
    letters = select(Grade.enrolment_id, Grade.letter).where(among(Grade.enrolment_id, term.id, people))
    grades = dict(db.execute(letters).all())
    states = select(Case.enrolment_id, Case.state).where(among(Case.enrolment_id, term.id, people))
    cases = {(person, state) for person, state in db.execute(states)}

    parts = [(slug, part) for slug, policy in rules.assignments.items() for part in policy.hand_marked]
    standings = Standings(rules, term.frozen_at or now(), for_staff=for_staff)
    rows = []
    for student in students:
        own = scores[student.id]
        record = Record(
            scores=own,
            tests=tests[student.id],
            group=student.lab_group,
            extensions=extensions[student.id],
            graces=graces[student.id],
            exams=exams.get(student.id, ()),
            credit_granted=student.id in granted,
            grade=grades.get(student.id),
            plagiarism=(student.id, CaseState.CONFIRMED) in cases,
            open_case=for_staff and (student.id, CaseState.OPEN) in cases,
        )
        unmarked = {
            slug
            for slug, part in parts
            if slug in own and own[slug].status in _FROM_AN_UPLOAD and (student.id, slug, part) not in marked
        }
        rows.append(Row(student, record, standings.of(record), older.get(student.id, ()), tuple(unmarked)))
    return rows
