"""The audit log: writes the record of a staff action, and finds records."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session, joinedload

from grader.accounts.people import is_named, people_in
from grader.refusal import Refusal
from grader.store.models import AuditRecord, Enrolment, Role, User
from grader.text import folded, printable

MAX_REASON = 2000
PAGE_SIZE = 100


@dataclass(frozen=True)
class Filter:
    student: str = ""  # words of a name, username or university id
    actor_id: int | None = None
    action: str = ""
    item: str = ""


@dataclass(frozen=True)
class Page:
    records: list[tuple[AuditRecord, User | None]]  # newest first, each with its student
    older: int | None  # the `before` of the next page


def checked_reason(reason: str, *, needed: bool) -> str:
    if len(reason) > MAX_REASON:
        raise Refusal(f"The reason is too long: keep it to {MAX_REASON} characters.")
    if needed and not reason.strip():
        raise Refusal("Give a reason, so that your colleagues know why.")
    return printable(reason.strip())


def record(
    db: Session,
    by: Enrolment,
    action: str,
    *,
    student_id: int | None = None,
    item: str | None = None,
    old: str | None = None,
    new: str | None = None,
    reason: str = "",
) -> AuditRecord:
    """Call it in the transaction that makes the change."""
    who = {"term_id": by.term_id, "actor_id": by.user_id, "enrolment_id": student_id}
    db.add(made := AuditRecord(**who, action=action, item=item, old=old, new=new, reason=reason))
    return made


def find_records(db: Session, term_id: int, wanted: Filter, before: int | None = None) -> Page:
    """Pages go by id, so new records never shift them."""
    query = (
        select(AuditRecord, User)
        .outerjoin(Enrolment, Enrolment.id == AuditRecord.enrolment_id)
        .outerjoin(User, User.id == Enrolment.user_id)
        .where(AuditRecord.term_id == term_id)
        .options(joinedload(AuditRecord.actor))
        .order_by(AuditRecord.id.desc())
        .limit(PAGE_SIZE + 1)
    )
    if words := folded(wanted.student).split():
        named = [one.id for one in people_in(db, term_id, *Role) if is_named(one.user, words)]
        query = query.where(AuditRecord.enrolment_id.in_(named))
    for column, value in (
        (AuditRecord.actor_id, wanted.actor_id),
        (AuditRecord.action, wanted.action),
        (AuditRecord.item, wanted.item),
    ):
        if value:
            query = query.where(column == value)
    if before is not None:
        query = query.where(AuditRecord.id < before)
    found = db.execute(query).all()
    shown: list[tuple[AuditRecord, User | None]] = [(one, student) for one, student in found[:PAGE_SIZE]]
    return Page(shown, shown[-1][0].id if len(found) > PAGE_SIZE else None)


def actions(db: Session, term_id: int) -> list[str]:
    """Those that have occurred."""
    return sorted(db.scalars(select(AuditRecord.action).where(AuditRecord.term_id == term_id).distinct()))
