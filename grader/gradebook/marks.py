"""The one way in which a mark changes: checked, guarded against a colleague's edit, audited and rescored."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session, joinedload

from grader.accounts.people import lock_enrolments, require_staff
from grader.course.rules import Rules
from grader.gradebook.audit import checked_reason
from grader.notices.marking import tell_of_marks
from grader.refusal import Refusal
from grader.scores import load_exams, rescore, within
from grader.scoring import marks as checks
from grader.scoring.exam import first_exam_day
from grader.scoring.points import format_points
from grader.scoring.wording import format_day, format_time
from grader.store.columns import now
from grader.store.models import AuditRecord, Enrolment, Mark, MarkKind, Role, Term

_NEED_A_REASON = {MarkKind.EXTENSION, MarkKind.EXCUSED, MarkKind.OVERRIDE}


class MarkKey(NamedTuple):
    enrolment_id: int
    item: str
    kind: MarkKind
    part: str = ""


@dataclass(frozen=True)
class Value:
    """MarkKind says which of these each kind has."""

    points: Decimal | None = None
    passed: bool | None = None
    shown_on: date | None = None
    until: datetime | None = None
    replacement: bool = False


@dataclass(frozen=True)
class Change:
    key: MarkKey
    value: Value | None  # None removes the mark
    seen: int | None = None  # the version that the editor had before them; None if there was no mark


class Conflict(Refusal):
    """Somebody else changed the mark after this editor saw it."""


def load_marks(
    db: Session, term_id: int, people: Collection[int] | None, items: Collection[str] | None = None
) -> dict[MarkKey, Mark]:
    """Each with the record of its last change."""
    marks = db.scalars(
        select(Mark)
        .where(within(Mark.enrolment_id, Mark.item, term_id, people, items))
        .options(joinedload(Mark.record).joinedload(AuditRecord.actor))
    )
    return {MarkKey(mark.enrolment_id, mark.item, mark.kind, mark.part): mark for mark in marks}


def change_marks(db: Session, term: Term, changes: Sequence[Change], *, by: Enrolment, reason: str) -> int:
    """Makes all of the changes or none, and returns how many marks differ now. Repeating one is harmless."""
    reason = checked_reason(reason, needed=any(change.key.kind in _NEED_A_REASON for change in changes))
    if len({change.key for change in changes}) < len(changes):
        raise Refusal("The same mark is given twice; keep one.")
    people, items = {one.key.enrolment_id for one in changes}, {one.key.item for one in changes}
    if lock_enrolments(db, term.id, people) != people:
        raise Refusal(f"Marks can be given only to people in {term.slug}.")
    marks, exams = load_marks(db, term.id, people, items), load_exams(db, term.id, people)

    edits = []
    for change in changes:
        key, mark = change.key, marks.get(change.key)
        _check_role(by, key.kind)
        if change.value == _value_of(mark):
            continue
        if change.seen != (mark and mark.version):
            raise conflict(term.rules, key, mark)
        if change.value:
            first_exam = first_exam_day(term.rules, exams.get(key.enrolment_id, ()))
            _check_value(term.rules, key, change.value, first_exam)
        record = AuditRecord(
            term_id=term.id,
            actor_id=by.user_id,
            action=key.kind.value,
            enrolment_id=key.enrolment_id,
            item=key.item,
            old=describe(term.rules, key, _value_of(mark)),
            new=describe(term.rules, key, change.value),
            reason=reason,
        )
        edits.append((change, mark, record))

    for change, mark, record in edits:
        db.add(record)
        if change.value:
            mark = mark or Mark(**change.key._asdict())
            for name, value in asdict(change.value).items():
                setattr(mark, name, value)
            mark.record = record
            db.add(mark)
        else:
            db.delete(mark)
    tell_of_marks(db, term, [record for _, _, record in edits])
    rescore(db, term.id, people, items)
    return len(edits)


def history(db: Session, enrolment_id: int, item: str) -> list[AuditRecord]:
    """Newest first."""
    return list(
        db.scalars(
            select(AuditRecord)
            .where(AuditRecord.enrolment_id == enrolment_id, AuditRecord.item == item)
            .options(joinedload(AuditRecord.actor))
            .order_by(AuditRecord.id.desc())
        )
    )


def describe(rules: Rules, key: MarkKey, value: Value | None) -> str | None:
    if value is None:
        return None
    words = [
        key.part,
        value.points is not None and format_points(value.points),
        value.passed is not None and ("passed" if value.passed else "not passed"),
        value.replacement and "from a replacement test",
        value.shown_on and f"shown on {format_day(value.shown_on)}",
        value.until and f"until {format_time(value.until.replace(second=0), rules.zone)}",
    ]
    return ", ".join(word for word in words if word) or ("absent" if key.kind is MarkKind.TEST else "excused")


def _value_of(mark: Mark | None) -> Value | None:
    return Value(mark.points, mark.passed, mark.shown_on, mark.until, mark.replacement) if mark else None


def conflict(rules: Rules, key: MarkKey, mark: Mark | None) -> Conflict:
    if mark is None:
        change = "somebody removed this mark"
    else:
        who = mark.record.actor.name if mark.record.actor else "somebody"
        change = f"{who} set this mark to {describe(rules, key, _value_of(mark))}"
    return Conflict(f"Not saved: while you were editing, {change}. Save again to replace that.")


def _check_role(by: Enrolment, kind: MarkKind) -> None:
    require_staff(by)
    if kind is MarkKind.OVERRIDE and by.role is not Role.TEACHER:
        raise Refusal("Only a teacher can override a score.")


def _check_value(rules: Rules, key: MarkKey, value: Value, first_exam: date | None) -> None:
    of_test = key.kind is MarkKind.TEST or (key.kind is MarkKind.EXCUSED and key.item in rules.tests)
    if key.item not in (rules.tests if of_test else rules.assignments):
        raise Refusal(f"This course has no {'written test' if of_test else 'assignment'} {key.item!r}.")
    match key.kind, value:
        case MarkKind.BONUS, Value(points=Decimal() as points, shown_on=date() as day):
            if day > now().astimezone(rules.zone).date():
                raise Refusal(
                    f"{format_day(day)} is still to come; enter the day on which the task was shown."
                )
            checks.check_bonus(rules, key.item, checks.Bonus(points, day), first_exam)
        case MarkKind.OVERRIDE, Value(points=Decimal() as points, passed=bool() as passed):
            checks.check_override(rules, key.item, checks.Override(points, passed))
        case MarkKind.PART, Value(points=Decimal() as points):
            checks.check_hand_mark(rules, key.item, key.part, points)
        case MarkKind.TEST, Value(points=Decimal() as points):
            checks.check_written_mark(rules, key.item, points)
        case (MarkKind.TEST | MarkKind.EXCUSED, _) | (MarkKind.EXTENSION, Value(until=datetime())):
            pass
        case _:
            raise Refusal(f"The {key.kind} is incomplete; fill in every field.")
