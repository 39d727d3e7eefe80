"""Delivers notices, on the site and by mail, and reads them back."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import bindparam, func, insert, select, update
from sqlalchemy.orm import Session

from grader.mail.outbox import Draft, post
from grader.store.models import Enrolment, Notice, Role, Term, User

_unread = select(func.count()).where(Notice.enrolment_id == bindparam("person"), ~Notice.read)


class News(NamedTuple):
    enrolment_id: int
    title: str
    text: str
    path: str = "/standing"
    announcement_id: int | None = None


def tell(db: Session, term: Term, news: Sequence[News]) -> None:
    """Call it in the transaction that makes the change. One call sends each person at most one letter.

    A dropped student gets no mail, and finds the notices if they are re-admitted.
    """
    if not news:
        return
    rows = [one._asdict() | ({"text": ""} if one.announcement_id else {}) for one in news]
    db.connection().execute(insert(Notice), rows)
    by_person = defaultdict(list)
    for one in news:
        by_person[one.enrolment_id].append(one)
    reachable = db.execute(
        select(Enrolment.id, User.id)
        .join(Enrolment.user)
        .where(Enrolment.id.in_(by_person), Enrolment.role != Role.DROPPED, User.email.is_not(None))
    )
    post(db, [_letter(term, user_id, by_person[person]) for person, user_id in reachable])


def notices_of(db: Session, enrolment_id: int) -> list[Notice]:
    """Newest first."""
    return list(db.scalars(select(Notice).filter_by(enrolment_id=enrolment_id).order_by(Notice.id.desc())))


def unread_count(db: Session, enrolment_id: int) -> int:
    return db.execute(_unread, {"person": enrolment_id}).scalar_one()


def mark_read(db: Session, notice_ids: Collection[int]) -> None:
    db.execute(update(Notice).where(Notice.id.in_(notice_ids)).values(read=True))


def _letter(term: Term, user_id: int, news: Sequence[News]) -> Draft:
    first, more = news[0], len(news) - 1
    return Draft(
        user_id,
        f"[{term.course}] {first.title}" + (f", and {more} more" if more else ""),
        "\n\n".join(f"{one.title}\n{one.text}" for one in news),
        f"/courses/{term.slug}{'/notices' if more else first.path}",
    )
