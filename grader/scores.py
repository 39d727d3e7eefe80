"""Keeps the stored scores equal to what the rules make of the stored facts."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from sqlalchemy import (
    BindParameter,
    ColumnElement,
    Delete,
    Row,
    Select,
    SQLColumnExpression,
    Text,
    bindparam,
    delete,
    insert,
    select,
    type_coerce,
)
from sqlalchemy.orm import Session

from grader.accounts.people import lock_enrolments
from grader.course.rules import Rules
from grader.judge.report import Verdict
from grader.notices.inbox import News, tell
from grader.notices.scores import Worth, removal_news, score_news
from grader.scoring.exam import ExamAttempt, first_exam_day
from grader.scoring.marks import NO_MARKS, Bonus, Marks, Override
from grader.scoring.schedule import Grace, schedule
from grader.scoring.score import Attempt, Score, Status, score
from grader.store.models import (
    Enrolment,
    Mark,
    MarkKind,
    Run,
    RunState,
    StoredExamAttempt,
    StoredGrace,
    StoredScore,
    Submission,
    Term,
)

Cell = tuple[int, str]  # an enrolment's id and an assignment's slug
_Query = Select[*tuple[Any, ...]]
_Row = Row[*tuple[Any, ...]]

_TERM = select(Term).where(Term.id == bindparam("term")).execution_options(populate_existing=True)
_ATTEMPTS = (
    select(Submission.enrolment_id, Submission.assignment, Submission.uploaded_at)
    .add_columns(
        Run.verdict == Verdict.PASSED, type_coerce(Run.share, Text), Submission.lab_group, Submission.id
    )
    .join(Submission.run)
    .where(Run.state == RunState.DONE)
)
_MARKS = select(
    Mark.enrolment_id, Mark.item, Mark.kind, Mark.part, Mark.points, Mark.passed, Mark.shown_on, Mark.until
).where(Mark.kind != MarkKind.TEST)
_GRACES = select(
    StoredGrace.enrolment_id,
    StoredGrace.assignment,
    StoredGrace.until,
    StoredGrace.stands_for,
    StoredGrace.lab_group,
)
_GROUPS = select(Enrolment.id, Enrolment.lab_group)
_SCORES = select(
    StoredScore.enrolment_id,
    StoredScore.assignment,
    type_coerce(StoredScore.points, Text),
    type_coerce(StoredScore.bonus, Text),
    StoredScore.passed,
    type_coerce(StoredScore.status, Text),
    StoredScore.submission_id,
)


class Scored(NamedTuple):
    """A stored score, without its explanation."""

    points: Decimal
    bonus: Decimal
    passed: bool
    status: Status
    submission_id: int | None

    @property
    def total(self) -> Decimal:
        return self.points + self.bonus


@dataclass(slots=True)
class Facts:
    """All that one score depends on, but the rules. To preview a change, score an altered copy."""

    group: str | None = None
    attempts: list[Attempt] = field(default_factory=list)  # each with its submission's id
    extension: datetime | None = None
    marks: Marks = NO_MARKS
    graces: list[Grace] = field(default_factory=list)
    exams: list[ExamAttempt] = field(default_factory=list)  # loaded only beside a bonus, whose time they end

    def score(self, rules: Rules, slug: str) -> Score:
        return score(
            rules,
            slug,
            self.attempts,
            group=self.group,
            extension=self.extension,
            marks=self.marks,
            graces=self.graces,
            first_exam=first_exam_day(rules, self.exams) if self.exams else None,
        )


def rescore(
    db: Session,
    term_id: int,
    people: Collection[int] | None = None,
    slugs: Collection[str] | None = None,
    *,
    own_upload: bool = False,
    locked: bool = False,
) -> dict[Cell, Score]:
    """Call it in the transaction that changes a run, a mark, a grace, a group or the rules. None is all.

    Each student whose points or pass it changes is told, unless their own upload is the cause.
    """
    if not locked:
        lock_enrolments(db, term_id, people)
    term = db.scalars(_TERM, {"term": term_id}).one()
    cells = load_facts(db, term_id, people, slugs)
    scores = score_all(term.rules, cells)
    if not own_upload:
        tell(db, term, list(_news(db, term.rules, cells, load_scores(db, term_id, people, slugs), scores)))
    db.connection().execute(_deletion(people is not None, slugs is not None), _scope(term_id, people, slugs))
    rows = [
        {
            "enrolment_id": person,
            "assignment": slug,
            "points": one.points,
            "bonus": one.bonus,
            "passed": one.passed,
            "status": one.status,
            "submission_id": one.attempt.id if one.attempt else None,
            "explanation": one.explanation,
        }
        for (person, slug), one in scores.items()
    ]
    if rows:
        db.connection().execute(insert(StoredScore), rows)
    return scores


def score_all(rules: Rules, cells: Mapping[Cell, Facts]) -> dict[Cell, Score]:
    """Of the cells whose assignment is in the course."""
    return {
        cell: facts.score(rules, cell[1]) for cell, facts in cells.items() if cell[1] in rules.assignments
    }


def load_scores(
    db: Session, term_id: int, people: Collection[int] | None = None, slugs: Collection[str] | None = None
) -> dict[int, dict[str, Scored]]:
    """By enrolment and assignment. A class has few distinct scores, so each is converted once."""

    @cache
    def values(points: str, bonus: str, passed: bool, status: str) -> tuple[Decimal, Decimal, bool, Status]:
        return Decimal(points), Decimal(bonus), passed, Status(status)

    scores: dict[int, dict[str, Scored]] = defaultdict(dict)
    for person, slug, points, bonus, passed, status, upload in read_within(
        db, _SCORES, term_id, people, slugs
    ):
        scores[person][slug] = Scored(*values(points, bonus, passed, status), upload)
    return scores


def load_facts(
    db: Session, term_id: int, people: Collection[int] | None = None, slugs: Collection[str] | None = None
) -> dict[Cell, Facts]:
    """Of the cells that have any, in at most five queries however many there are."""
    scope, fraction = (term_id, people, slugs), cache(Fraction)
    cells: dict[Cell, Facts] = defaultdict(Facts)
    for person, slug, at, passed, share, group, submission_id in read_within(db, _ATTEMPTS, *scope):
        cells[person, slug].attempts.append(Attempt(at, passed, fraction(share), group, submission_id))
    for mark in read_within(db, _MARKS, *scope):
        _add_mark(cells[mark.enrolment_id, mark.item], mark)
    for cell, graces in load_graces(db, *scope).items():
        cells[cell].graces = graces
    group_of = load_groups(db, term_id, people)
    exams = load_exams(db, term_id, people) if any(one.marks.bonus for one in cells.values()) else {}
    for (person, _), facts in cells.items():
        facts.group, facts.exams = group_of[person], exams.get(person, [])
    return dict(cells)


def load_groups(db: Session, term_id: int, people: Collection[int] | None = None) -> dict[int, str | None]:
    return dict(read_within(db, _GROUPS, term_id, people))


def load_graces(
    db: Session, term_id: int, people: Collection[int] | None, slugs: Collection[str] | None = None
) -> dict[Cell, list[Grace]]:
    graces: dict[Cell, list[Grace]] = {}
    for person, slug, *grace in read_within(db, _GRACES, term_id, people, slugs):
        graces.setdefault((person, slug), []).append(Grace(*grace))
    return graces


def load_exams(db: Session, term_id: int, people: Collection[int] | None) -> dict[int, list[ExamAttempt]]:
    """By enrolment, earliest first."""
    exams: dict[int, list[ExamAttempt]] = {}
    query = select(StoredExamAttempt).where(among(StoredExamAttempt.enrolment_id, term_id, people))
    for row in db.scalars(query.order_by(StoredExamAttempt.day)):
        exams.setdefault(row.enrolment_id, []).append(row.attempt)
    return exams


def among(
    person: SQLColumnExpression[Any],
    term_id: int | BindParameter[int],
    people: Collection[int] | BindParameter[Any] | None,
) -> ColumnElement[bool]:
    """An id from another term matches nothing, so `people` may come straight from a request."""
    everybody = select(Enrolment.id).where(Enrolment.term_id == term_id).correlate(None)
    return person.in_(everybody if people is None else everybody.where(Enrolment.id.in_(people)))


def within(
    person: SQLColumnExpression[Any],
    item: SQLColumnExpression[Any],
    term_id: int,
    people: Collection[int] | None,
    slugs: Collection[str] | None = None,
) -> ColumnElement[bool]:
    """The condition that a row belongs to these enrolments of the term, and to these assignments."""
    theirs = among(person, term_id, people)
    return theirs if slugs is None else theirs & item.in_(slugs)


def read_within(
    db: Session,
    query: _Query,
    term_id: int,
    people: Collection[int] | None,
    slugs: Collection[str] | None = None,
) -> Iterator[_Row]:
    """The rows of a constant query whose first column is the enrolment, and whose second is the item.

    For one student, building a query takes longer than running it; for a class, the ORM's rows do.
    """
    db.flush()
    narrowed = _narrowed(query, people is not None, slugs is not None)
    rows = db.connection().execute(narrowed, _scope(term_id, people, slugs))
    return chain.from_iterable(rows.partitions(500))


@cache
def _narrowed(query: _Query, by_people: bool, by_slugs: bool) -> _Query:
    columns = query.selected_columns
    query = query.where(among(columns[0], bindparam("term"), bindparam("people") if by_people else None))
    return query.where(columns[1].in_(bindparam("slugs"))) if by_slugs else query


@cache
def _deletion(by_people: bool, by_slugs: bool) -> Delete:
    stale = _narrowed(_SCORES, by_people, by_slugs).whereclause
    assert stale is not None
    return delete(StoredScore).where(stale)


def _scope(term_id: int, people: Collection[int] | None, slugs: Collection[str] | None) -> dict[str, Any]:
    return {"term": term_id, "people": list(people or ()), "slugs": list(slugs or ())}


def _news(
    db: Session,
    rules: Rules,
    cells: Mapping[Cell, Facts],
    stored: Mapping[int, Mapping[str, Scored]],
    new: Mapping[Cell, Score],
) -> Iterator[News]:
    old = {(person, slug): one for person, own in stored.items() for slug, one in own.items()}
    for cell in {**new, **old}:
        (person, slug), was = cell, _worth(old.get(cell))
        if was == _worth(new.get(cell)):
            continue
        if slug not in rules.assignments:
            yield removal_news(person, slug, was)
            continue
        facts = cells.get(cell) or Facts(group=db.get_one(Enrolment, person).lab_group)
        dates = schedule(rules, slug, group=facts.group, extension=facts.extension)
        yield score_news(
            rules, person, slug, was, new.get(cell) or facts.score(rules, slug), dates, facts.graces
        )


def _worth(one: Score | Scored | None) -> Worth:
    return Worth(one.points, one.bonus, one.passed) if one else Worth()


def _add_mark(facts: Facts, mark: _Row) -> None:
    marks, points = facts.marks, mark.points
    match mark.kind:
        case MarkKind.EXTENSION:
            facts.extension = mark.until
        case MarkKind.EXCUSED:
            facts.marks = replace(marks, excused=True)
        case MarkKind.BONUS if points is not None and mark.shown_on:
            facts.marks = replace(marks, bonus=Bonus(points, mark.shown_on))
        case MarkKind.OVERRIDE if points is not None:
            facts.marks = replace(marks, override=Override(points, bool(mark.passed)))
        case MarkKind.PART if points is not None:
            facts.marks = replace(marks, hand_marked={**marks.hand_marked, mark.part: points})
