"""The one check that keeps a frozen term as it is. `lock_enrolments` makes it for every change."""

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from grader.refusal import Refusal
from grader.store.models import Term

_frozen = select(Term.slug).where(Term.id == bindparam("term"), Term.frozen_at.is_not(None))


class Frozen(Refusal):
    pass


def require_unfrozen(db: Session, term_id: int) -> None:
    """Asks the database, since the caller's copy of the term may be from before the freeze."""
    if slug := db.scalar(_frozen, {"term": term_id}):
        raise Frozen(f"{slug} is frozen, so nothing in it can change. For a correction, a teacher thaws it.")
