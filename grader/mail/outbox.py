"""Queues letters. Nothing here touches the network, so no change waits for a mail server."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session

from grader.store.models import Enrolment, Letter, User


class Draft(NamedTuple):
    user_id: int
    subject: str
    text: str
    path: str | None = None
    link_hours: int | None = None


class Backlog(NamedTuple):
    waiting: int
    trouble: str | None  # why the oldest of them that has been tried still waits
    refused: list[tuple[User, str | None]]  # for good, each with the mail server's answer


def post(db: Session, drafts: Sequence[Draft]) -> None:
    if drafts:
        db.connection().execute(insert(Letter), [draft._asdict() for draft in drafts])


def backlog(db: Session, term_id: int) -> Backlog:
    """Of the mail to the people of one term."""
    ours = Letter.user_id.in_(select(Enrolment.user_id).where(Enrolment.term_id == term_id))
    waiting = ours & Letter.due_at.is_not(None)
    refused = db.execute(
        select(User, func.max(Letter.trouble))
        .join(Letter, Letter.user_id == User.id)
        .where(ours, Letter.due_at.is_(None))
        .group_by(User.id)
        .order_by(User.username)
    )
    return Backlog(
        db.execute(select(func.count()).where(waiting)).scalar_one(),
        db.scalar(
            select(Letter.trouble).where(waiting, Letter.trouble.is_not(None)).order_by(Letter.id).limit(1)
        ),
        [(user, trouble) for user, trouble in refused],
    )
