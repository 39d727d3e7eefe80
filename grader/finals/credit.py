"""Grants and revokes credit. Who may have it is decided in one place: `Credit.obstacle`."""

from collections.abc import Collection

from sqlalchemy import select
from sqlalchemy.orm import Session, joinedload

from grader.accounts.people import lock_enrolments, require_teacher
from grader.course.rules import CreditRules
from grader.gradebook.audit import checked_reason, record
from grader.gradebook.records import rows_of
from grader.notices.inbox import News, tell
from grader.refusal import Refusal
from grader.scores import among
from grader.store.models import AuditRecord, CreditGrant, Enrolment, Term


def grants_in(db: Session, term_id: int, people: Collection[int] | None = None) -> dict[int, AuditRecord]:
    """Who granted it and when, by the student's enrolment."""
    grants = db.scalars(
        select(CreditGrant)
        .where(among(CreditGrant.enrolment_id, term_id, people))
        .options(joinedload(CreditGrant.record).joinedload(AuditRecord.actor))
    )
    return {grant.enrolment_id: grant.record for grant in grants}


def grant_credit(db: Session, term: Term, people: Collection[int], *, by: Enrolment) -> int:
    """To all of them or to none. Returns how many did not have it yet."""
    require_teacher(by)
    title, rows = _rules(term).title, rows_of(db, term, people, lock=True)
    due = []
    for row in rows:
        if (credit := row.standing.credit) and not credit.granted:
            if credit.obstacle:
                raise Refusal(
                    f"Nothing was granted: {row.student.user.name} cannot have it. {credit.obstacle}"
                )
            due.append(row.student.id)
    for person in due:
        granted = record(db, by, "credit", student_id=person, new="granted")
        db.add(CreditGrant(enrolment_id=person, record=granted))
    text = "You can sit the exam now." if term.rules.exam else "You have met every condition."
    tell(db, term, [News(person, f"{title}: granted", text) for person in due])
    return len(due)


def revoke_credit(db: Session, term: Term, person: int, *, by: Enrolment, reason: str) -> None:
    """Exam attempts are kept, and a grade that was given is flagged. Repeating it is harmless."""
    require_teacher(by)
    title, reason = _rules(term).title, checked_reason(reason, needed=True)
    if lock_enrolments(db, term.id, [person]) and (grant := db.get(CreditGrant, person)):
        db.delete(grant)
        record(db, by, "credit", student_id=person, old="granted", new="revoked", reason=reason)
        tell(db, term, [News(person, f"{title}: revoked", "If this looks wrong, write to your teacher.")])


def _rules(term: Term) -> CreditRules:
    if term.rules.credit is None:
        raise Refusal("This course has no credit; to give it one, add [credit] to course.toml.")
    return term.rules.credit
