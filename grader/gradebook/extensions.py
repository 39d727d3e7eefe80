"""Extensions for many students and assignments at once: first a plan, then all of it or none."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal

from sqlalchemy import select
from sqlalchemy.orm import Session, joinedload

from grader.accounts.people import lock_enrolments
from grader.course.moments import days_later, last_instant
from grader.gradebook.marks import Change, Conflict, MarkKey, Value, change_marks, load_marks
from grader.refusal import Refusal
from grader.scores import Facts, load_facts, within
from grader.scoring.schedule import schedule
from grader.store.models import Enrolment, Mark, MarkKind, Term
from grader.terms import require_assignment

MAX_DAYS = 365


@dataclass(frozen=True)
class Move:
    student: Enrolment
    slug: str
    old: datetime  # the deadline that holds now, with any earlier extension
    new: datetime
    past_cutoff: bool
    points: Decimal  # the score now
    gain: Decimal


@dataclass(frozen=True)
class Plan:
    moves: Sequence[Move]
    skipped: int  # deadlines that are as late already, or that do not exist

    @property
    def digest(self) -> str:
        moves = [(one.student.id, one.slug, one.old.timestamp(), one.new.timestamp()) for one in self.moves]
        return hashlib.sha256(repr(moves).encode()).hexdigest()


def plan_extensions(
    db: Session, term: Term, students: Sequence[Enrolment], slugs: Collection[str], to: date | int
) -> Plan:
    """`to` is the new deadline, or days after each student's usual one. No deadline is ever shortened."""
    if not (students and slugs):
        raise Refusal("Tick at least one student or group, and one assignment.")
    if isinstance(to, int) and not 1 <= to <= MAX_DAYS:
        raise Refusal(f"Give the days as a whole number from 1 to {MAX_DAYS}.")
    rules, zone, moves = term.rules, term.rules.zone, []
    cells = load_facts(db, term.id, [student.id for student in students], slugs)
    for slug in slugs:
        require_assignment(term, slug)
        cutoff = rules.assignments[slug].cutoff
        for student in students:
            facts = cells.get((student.id, slug)) or Facts(student.lab_group)
            if (usual := schedule(rules, slug, group=student.lab_group).due) is None:
                continue
            old = max(usual, facts.extension or usual)
            new = last_instant(days_later(usual, to, zone) if isinstance(to, int) else to, zone)
            if new > old:
                before, after = (
                    one.score(rules, slug).total for one in (facts, replace(facts, extension=new))
                )
                past_cutoff = cutoff is not None and new > last_instant(cutoff, zone)
                moves.append(Move(student, slug, old, new, past_cutoff, before, after - before))
    return Plan(moves, len(students) * len(slugs) - len(moves))


def extend(
    db: Session,
    term: Term,
    students: Sequence[Enrolment],
    slugs: Collection[str],
    to: date | int,
    *,
    seen: str,
    by: Enrolment,
    reason: str,
) -> int:
    """`seen` is the digest of the plan that was previewed. Returns how many deadlines moved."""
    people = lock_enrolments(db, term.id, [student.id for student in students])
    plan = plan_extensions(db, term, students, slugs, to)
    if plan.moves and plan.digest != seen:
        raise Conflict(
            "Not saved: the choice or the deadlines changed after the preview. Check this new one."
        )
    versions = {key: mark.version for key, mark in load_marks(db, term.id, people, slugs).items()}
    changes = []
    for move in plan.moves:
        key = MarkKey(move.student.id, move.slug, MarkKind.EXTENSION)
        changes.append(Change(key, Value(until=move.new), versions.get(key)))
    return change_marks(db, term, changes, by=by, reason=reason)


def latest_extensions(db: Session, term_id: int, limit: int = 30) -> list[Mark]:
    """Of those that hold, each with its record."""
    return list(
        db.scalars(
            select(Mark)
            .where(Mark.kind == MarkKind.EXTENSION, within(Mark.enrolment_id, Mark.item, term_id, None))
            .options(joinedload(Mark.record))
            .order_by(Mark.version.desc())
            .limit(limit)
        )
    )
