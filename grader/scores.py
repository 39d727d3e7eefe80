"""Keeps the stored scores equal to what the rules make of the stored facts."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from sqlalchemy import ColumnElement, delete, insert, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from grader.accounts.people import lock_enrolments
from grader.course.rules import Rules
from grader.notices.inbox import News, tell
from grader.notices.scores import Worth, removal_news, score_news
from grader.scoring.exam import ExamAttempt, first_exam_day
from grader.scoring.marks import NO_MARKS, Bonus, Marks, Override
from grader.scoring.schedule import Grace, schedule
from grader.scoring.score import Attempt, Score, score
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


@dataclass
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
) -> None:
    """Call it in the transaction that changes a run, a mark, a grace, a group or the rules. None is all.

    Each student whose points or pass it changes is told, unless their own upload is the cause.
    """
    lock_enrolments(db, term_id, people)
    term = db.get_one(Term, term_id, populate_existing=True)
    rules, cells = term.rules, load_facts(db, term_id, people, slugs)
    rows, worths = [], {}
    for (enrolment_id, slug), facts in cells.items():
        if slug in rules.assignments:
            result = facts.score(rules, slug)
            worths[enrolment_id, slug] = Worth(result.points, result.bonus, result.passed)
            rows.append(
                {
                    "enrolment_id": enrolment_id,
                    "assignment": slug,
                    "points": result.points,
                    "bonus": result.bonus,
                    "passed": result.passed,
                    "status": result.status,
                    "submission_id": result.attempt.id if result.attempt else None,
                    "explanation": result.explanation,
                }
            )
    stale = within(StoredScore.enrolment_id, StoredScore.assignment, term_id, people, slugs)
    if not own_upload:
        tell(db, term, list(_news(db, rules, cells, _stored_worths(db, stale), worths)))
    db.execute(delete(StoredScore).where(stale), execution_options={"synchronize_session": False})
    if rows:
        db.connection().execute(insert(StoredScore), rows)


def load_facts(
    db: Session, term_id: int, people: Collection[int] | None = None, slugs: Collection[str] | None = None
) -> dict[Cell, Facts]:
    """Of the cells that have any, in at most five queries however many there are."""
    scope = term_id, people, slugs
    cells: dict[Cell, Facts] = defaultdict(Facts)
    attempts = (
        select(Submission.enrolment_id, Submission.assignment, Submission.id, Submission.uploaded_at)
        .add_columns(Submission.lab_group, Run.verdict, Run.share)
        .join(Submission.run)
        .where(Run.state == RunState.DONE, within(Submission.enrolment_id, Submission.assignment, *scope))
    )
    for person, slug, submission_id, at, group, verdict, share in db.execute(attempts):
        cells[person, slug].attempts.append(Attempt(at, verdict == "passed", share, group, submission_id))
    for mark in db.scalars(select(Mark).where(within(Mark.enrolment_id, Mark.item, *scope))):
        _add_mark(cells[mark.enrolment_id, mark.item], mark)
    for cell, graces in load_graces(db, *scope).items():
        cells[cell].graces = graces
    groups = select(Enrolment.id, Enrolment.lab_group).where(among(Enrolment.id, term_id, people))
    group_of = dict(db.execute(groups).all())
    exams = load_exams(db, term_id, people) if any(one.marks.bonus for one in cells.values()) else {}
    for (person, _), facts in cells.items():
        facts.group, facts.exams = group_of[person], exams.get(person, [])
    return dict(cells)


def load_graces(
    db: Session, term_id: int, people: Collection[int] | None, slugs: Collection[str] | None = None
) -> dict[Cell, list[Grace]]:
    graces: dict[Cell, list[Grace]] = {}
    wanted = within(StoredGrace.enrolment_id, StoredGrace.assignment, term_id, people, slugs)
    for row in db.scalars(select(StoredGrace).where(wanted)):
        grace = Grace(row.until, row.stands_for, row.lab_group)
        graces.setdefault((row.enrolment_id, row.assignment), []).append(grace)
    return graces


def load_exams(db: Session, term_id: int, people: Collection[int] | None) -> dict[int, list[ExamAttempt]]:
    """By enrolment, earliest first."""
    exams: dict[int, list[ExamAttempt]] = {}
    query = select(StoredExamAttempt).where(among(StoredExamAttempt.enrolment_id, term_id, people))
    for row in db.scalars(query.order_by(StoredExamAttempt.day)):
        exams.setdefault(row.enrolment_id, []).append(row.attempt)
    return exams


def within(
    person: InstrumentedAttribute[int],
    item: InstrumentedAttribute[str],
    term_id: int,
    people: Collection[int] | None,
    slugs: Collection[str] | None = None,
) -> ColumnElement[bool]:
    """The condition that a row belongs to these enrolments of the term, and to these assignments."""
    theirs = among(person, term_id, people)
    return theirs if slugs is None else theirs & item.in_(slugs)


def _stored_worths(db: Session, wanted: ColumnElement[bool]) -> dict[Cell, Worth]:
    query = select(StoredScore.enrolment_id, StoredScore.assignment)
    query = query.add_columns(StoredScore.points, StoredScore.bonus, StoredScore.passed).where(wanted)
    return {(row[0], row[1]): Worth(*row[2:]) for row in db.execute(query)}


def _news(
    db: Session, rules: Rules, cells: dict[Cell, Facts], old: dict[Cell, Worth], new: dict[Cell, Worth]
) -> Iterator[News]:
    for cell in new | old:
        (person, slug), was = cell, old.get(cell, Worth())
        if was == new.get(cell, Worth()):
            continue
        if slug not in rules.assignments:
            yield removal_news(person, slug, was)
            continue
        facts = cells.get(cell) or Facts(group=db.get_one(Enrolment, person).lab_group)
        dates = schedule(rules, slug, group=facts.group, extension=facts.extension)
        yield score_news(rules, person, slug, was, facts.score(rules, slug), dates, facts.graces)


def among(
    person: InstrumentedAttribute[int], term_id: int, people: Collection[int] | None
) -> ColumnElement[bool]:
    """An id from another term matches nothing, so `people` may come straight from a request."""
    everybody = select(Enrolment.id).where(Enrolment.term_id == term_id).correlate(None)
    return person.in_(everybody if people is None else everybody.where(Enrolment.id.in_(people)))


def _add_mark(facts: Facts, mark: Mark) -> None:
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
