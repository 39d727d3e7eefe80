"""One exam date's results: how they are typed, and saving them all or none."""

from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session, joinedload

from grader.accounts.people import require_staff
from grader.course.rules import ExamRules
from grader.finals.grades import give_grades
from grader.gradebook.audit import checked_reason, record
from grader.gradebook.marks import Conflict
from grader.gradebook.records import Row, rows_of
from grader.notices.inbox import News, tell
from grader.refusal import Refusal
from grader.scores import among, rescore
from grader.scoring.exam import ExamAttempt, check_exam_attempt, describe_attempt
from grader.scoring.points import parse_points
from grader.scoring.wording import counted, format_day
from grader.store.columns import now
from grader.store.models import AuditRecord, Enrolment, StoredExamAttempt, Term

_NO_SHOW = {"a", "absent", "no-show"}


class TypedResult(NamedTuple):
    written: str  # both empty: no attempt on that day
    oral: str
    seen: int | None = None  # the version that the editor had before them


class BadResults(Refusal):
    def __init__(self, problems: Mapping[int, Refusal]) -> None:
        super().__init__(f"Nothing was saved: mend {counted(len(problems), 'marked row')}, and save again.")
        self.problems = problems  # by enrolment


def exam_days(db: Session, term_id: int) -> dict[date, int]:
    """How many attempts each has, latest first."""
    day, ours = StoredExamAttempt.day, among(StoredExamAttempt.enrolment_id, term_id, None)
    return dict(db.execute(select(day, func.count()).where(ours).group_by(day).order_by(day.desc())).all())


def attempts_on(db: Session, term_id: int, day: date) -> dict[int, StoredExamAttempt]:
    """By enrolment, each with the record of its last change."""
    stored = db.scalars(
        select(StoredExamAttempt)
        .where(among(StoredExamAttempt.enrolment_id, term_id, None), StoredExamAttempt.day == day)
        .options(joinedload(StoredExamAttempt.record).joinedload(AuditRecord.actor))
    )
    return {one.enrolment_id: one for one in stored}


def enter_results(
    db: Session, term: Term, day: date, typed: Mapping[int, TypedResult], *, by: Enrolment, reason: str = ""
) -> None:
    """Where the attempt that counts changes, the letter that follows from it is given at once."""
    require_staff(by)
    exam, reason = _exam_held_by(term, day), checked_reason(reason, needed=False)
    before = {row.student.id: row for row in rows_of(db, term, typed.keys(), lock=True)}
    stored, changes, problems = attempts_on(db, term.id, day), {}, {}
    for person, row in before.items():
        try:
            new, old = _parse(day, typed[person]), stored.get(person)
            if new != (old and old.attempt):
                _check(term, row, new, old, typed[person].seen)
                changes[person] = new
        except Refusal as refusal:
            problems[person] = refusal
    if problems:
        raise BadResults(problems)

    news = []
    for person, new in changes.items():
        old = stored.get(person)
        was, words = describe_attempt(old.attempt) if old else None, describe_attempt(new) if new else None
        change = record(db, by, "exam", student_id=person, old=was, new=words, reason=reason)
        if new:
            kept = old or StoredExamAttempt(enrolment_id=person, day=day)
            kept.written, kept.oral, kept.record = new.written, new.oral, change
            db.add(kept)
        else:
            db.delete(old)
        title = f"{exam.title} on {format_day(day)}: your result is {'in' if new else 'removed'}"
        news.append(
            News(person, title, " ".join(filter(None, (words and f"{words}.", was and f"It was: {was}."))))
        )
    # The first attempt ends the time for bonus tasks.
    rescore(db, term.id, changes.keys(), [slug for slug, one in term.rules.assignments.items() if one.bonus])
    after = rows_of(db, term, changes.keys())
    decided = [row for row in after if _counting(row) != _counting(before[row.student.id])]
    tell(db, term, news + give_grades(db, term, decided, by.user_id, f"{exam.title} on {format_day(day)}"))


def _exam_held_by(term: Term, day: date) -> ExamRules:
    if term.rules.exam is None:
        raise Refusal("This course has no exam; to give it one, add [exam] to course.toml.")
    if day > now().astimezone(term.rules.zone).date():
        raise Refusal(f"{format_day(day)} is still to come; enter results under the day of the exam.")
    return term.rules.exam


def _parse(day: date, typed: TypedResult) -> ExamAttempt | None:
    written, oral = typed.written.strip().lower(), parse_points(typed.oral) if typed.oral.strip() else None
    if written in _NO_SHOW:
        return ExamAttempt(day, oral=oral, no_show=True)
    if not written and oral is not None:
        raise Refusal("The oral part needs a written one; enter both under the day of the written part")
    return ExamAttempt(day, parse_points(written), oral) if written else None


def _check(
    term: Term, row: Row, new: ExamAttempt | None, old: StoredExamAttempt | None, seen: int | None
) -> None:
    if seen != (old and old.version):
        who = old.record.actor.name if old and old.record.actor else "somebody"
        change = f"entered {describe_attempt(old.attempt)}" if old else "removed this result"
        raise Conflict(f"While you were editing, {who} {change}. Save again to replace that.")
    if new:
        others = [one for one in row.record.exams if one.on != new.on]
        check_exam_attempt(term.rules, new, others, has_credit=row.record.credit_granted)


def _counting(row: Row) -> ExamAttempt | None:
    return row.standing.exam.attempt if row.standing.exam else None
