"""The one check that keeps a frozen term as it is. `lock_enrolments` makes it for every change."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.refusal import Refusal
from grader.store.models import Term


class Frozen(Refusal):
    pass


def require_unfrozen(db: Session, term_id: int) -> None:
    """Asks the database, since the caller's copy of the term may be from before the freeze."""
    if slug := db.scalar(select(Term.slug).where(Term.id == term_id, Term.frozen_at.is_not(None))):
        raise Frozen(f"{slug} is frozen, so nothing in it can change. For a correction, a teacher thaws it.")
