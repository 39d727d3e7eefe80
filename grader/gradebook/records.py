"""Reads what a standing is worked out from, for one student or all, in the same number of queries."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from sqlalchemy import Select, and_, bindparam, select
from sqlalchemy.orm import Session

from grader.accounts.people import lock_enrolments, people_in
from grader.refusal import Refusal
from grader.scores import load_exams, load_graces, load_scores, read_within
from grader.scoring.marks import WrittenMark
from grader.scoring.points import ZERO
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
    User,
)

_FROM_AN_UPLOAD = {Status.ON_TIME, Status.LATE, Status.PARTIAL, Status.FAILING}
_OLDER = (
    select(StoredScore.enrolment_id, StoredScore.assignment)
    .join(Run, and_(Run.submission_id == StoredScore.submission_id, Run.counts))
    .join(CurrentChecks, CurrentChecks.assignment == StoredScore.assignment)
    .where(
        StoredScore.status.not_in([Status.EXCUSED, Status.OVERRIDDEN]),
        CurrentChecks.term_id == bindparam("term"),
        CurrentChecks.fingerprint != Run.fingerprint,
    )
)
_MARKS = select(Mark.enrolment_id, Mark.item, Mark.kind, Mark.part, Mark.points, Mark.until).where(
    Mark.kind != MarkKind.BONUS
)
_SCORE = select(StoredScore).filter_by(enrolment_id=bindparam("person"), assignment=bindparam("slug"))
_GRANTS = select(CreditGrant.enrolment_id)
_GRADES = select(Grade.enrolment_id, Grade.letter)
_CASES = select(Case.enrolment_id, Case.state)


@dataclass(frozen=True, slots=True)
class Row:
    student: Enrolment
    record: Record  # an unpublished mark is in it only for staff
    standing: Standing
    older: Collection[str]  # assignments whose score rests on a verdict of older checks; only for staff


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
    return db.scalar(_SCORE, {"person": enrolment_id, "slug": slug})


def publications(db: Session, term: Term) -> dict[str, datetime]:
    """Since when students have seen each published test's marks."""
    return dict(db.execute(select(Publication.test, Publication.at).filter_by(term_id=term.id)).all())


def students_of(term_id: int) -> Select[int]:
    """Their enrolments' ids. Staff's own trial uploads are in no statistic or export."""
    return select(Enrolment.id).where(Enrolment.term_id == term_id, Enrolment.role == Role.STUDENT)


def places(db: Session, term_id: int) -> dict[int, str | None]:
    """Each student's lab group, in the order of `roll`: enough to choose whom a page shows."""
    query = students_of(term_id).add_columns(Enrolment.lab_group).join(Enrolment.user).order_by(User.username)
    return dict(db.execute(query).all())


def roll(db: Session, term_id: int, people: Collection[int] | None = None) -> dict[int, Enrolment]:
    """Every student with their user, by the enrolment's id, in the order of usernames."""
    return {student.id: student for student in people_in(db, term_id, Role.STUDENT, only=people)}


def _rows(
    db: Session, term: Term, students: Iterable[Enrolment], people: Collection[int] | None, *, for_staff: bool
) -> list[Row]:
    rules, scores = term.rules, load_scores(db, term.id, people)
    older: dict[int, set[str]] = defaultdict(set)
    for person, slug in read_within(db, _OLDER, term.id, people) if for_staff else ():
        older[person].add(slug)

    published = publications(db, term)
    visible = rules.tests.keys() if for_staff else published
    tests: dict[int, dict[str, WrittenMark]] = defaultdict(dict)
    extensions: dict[int, dict[str, datetime]] = defaultdict(dict)
    marked: set[tuple[int, str, str]] = set()
    for person, item, kind, part, points, until in read_within(db, _MARKS, term.id, people):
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
    granted = {person for (person,) in read_within(db, _GRANTS, term.id, people)}
    grades: dict[int, str] = dict(read_within(db, _GRADES, term.id, people))
    cases = {(person, state) for person, state in read_within(db, _CASES, term.id, people)}

    parts = [
        (slug, *part) for slug, policy in rules.assignments.items() for part in policy.hand_marked.items()
    ]
    standings = Standings(rules, term.frozen_at or now(), for_staff=for_staff)
    rows = []
    for student in students:
        own = scores[student.id]
        unmarked: dict[str, Decimal] = {}
        for slug, part, most in parts:
            if slug in own and own[slug].status in _FROM_AN_UPLOAD and (student.id, slug, part) not in marked:
                unmarked[slug] = unmarked.get(slug, ZERO) + most
        record = Record(
            scores=own,
            tests=tests[student.id],
            unmarked=unmarked,
            group=student.lab_group,
            extensions=extensions[student.id],
            graces=graces[student.id],
            exams=exams.get(student.id, ()),
            credit_granted=student.id in granted,
            grade=grades.get(student.id),
            plagiarism=(student.id, CaseState.CONFIRMED) in cases,
            open_case=for_staff and (student.id, CaseState.OPEN) in cases,
        )
        rows.append(Row(student, record, standings.of(record), older.get(student.id, ())))
    return rows
