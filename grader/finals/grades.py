"""Gives letters. One that was given stands; where the points later say another, it is flagged."""

from collections.abc import Iterable, Mapping

from sqlalchemy import delete
from sqlalchemy.orm import Session

from grader.accounts.people import lock_enrolments, require_teacher
from grader.gradebook.audit import checked_reason
from grader.gradebook.marks import Conflict
from grader.gradebook.records import Row, class_rows, rows_of
from grader.notices.inbox import News, tell
from grader.store.models import AuditRecord, Enrolment, Grade, Term


def give_grades(db: Session, term: Term, rows: Iterable[Row], by_id: int | None, reason: str) -> list[News]:
    """Makes the letter that the points earn the one that is given. The caller holds the locks, and tells."""
    changed = [row for row in rows if row.record.grade != row.standing.earned_letter]
    db.execute(delete(Grade).where(Grade.enrolment_id.in_([row.student.id for row in changed])))
    shared = {"term_id": term.id, "actor_id": by_id, "action": "grade", "reason": reason}
    news = []
    for row in changed:
        person, old, new = row.student.id, row.record.grade, row.standing.earned_letter
        db.add(AuditRecord(enrolment_id=person, old=old, new=new, **shared))
        if new:
            db.add(Grade(enrolment_id=person, letter=new))
        title = f"Your grade is {new}" if new else "You have no grade for now"
        news.append(News(person, title, f"It was {old}." if old else "Your standing shows how it adds up."))
    return news


def give_first_grades(db: Session, term: Term, by_id: int | None, reason: str) -> None:
    """To those who have earned one and have none yet, as in a course without an exam."""
    lock_enrolments(db, term.id)
    waiting = [row for row in class_rows(db, term) if row.record.grade is None]
    tell(db, term, give_grades(db, term, waiting, by_id, reason))


def accept_grades(db: Session, term: Term, seen: Mapping[int, str], *, by: Enrolment, reason: str) -> None:
    """Settles flags. `seen` has the letter, or "" for none, to which the teacher agreed for each student."""
    require_teacher(by)
    reason, rows = checked_reason(reason, needed=True), rows_of(db, term, seen.keys(), lock=True)
    for row in rows:
        if seen[row.student.id] != (row.standing.earned_letter or ""):
            raise Conflict(f"Not saved: the points of {row.student.user.name} changed again. Check them.")
    tell(db, term, give_grades(db, term, rows, by.user_id, reason))
