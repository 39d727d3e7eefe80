"""Whose account a teacher may alter. One account serves all courses, and any teacher can enrol anybody."""

from collections.abc import Collection

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from grader.store.models import Enrolment, Role

_ACCOUNTS_LOCK = 0x70656F706C65


def beyond_reach(db: Session, teacher_user_id: int, user_ids: Collection[int]) -> set[int]:
    """Those who are, or were, in a term that this teacher does not teach.

    The teacher may neither see a password link of theirs nor change the address to which one is sent.
    Nor may they make them staff: the other term's teachers could do both, and may hold the account.
    """
    taught = select(Enrolment.term_id).where(
        Enrolment.user_id == teacher_user_id, Enrolment.role == Role.TEACHER
    )
    elsewhere = Enrolment.user_id.in_(user_ids) & Enrolment.term_id.not_in(taught.correlate(None))
    return set(db.scalars(select(Enrolment.user_id).where(elsewhere))) - {teacher_user_id}


def lock_accounts(db: Session) -> None:
    """Keeps `beyond_reach` and the set of usernames true until the commit. Take it before other locks."""
    if db.get_bind().dialect.name == "postgresql":  # SQLite has one writer anyway
        db.execute(select(func.pg_advisory_xact_lock(_ACCOUNTS_LOCK)))
