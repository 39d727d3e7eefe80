"""Creates accounts and enrols them."""

import re
from collections.abc import Collection

from sqlalchemy import bindparam, select, true
from sqlalchemy.orm import Session, contains_eager, joinedload

from grader.refusal import Refusal
from grader.store.frozen import require_unfrozen
from grader.store.models import Enrolment, Role, Term, User
from grader.text import folded, printable

MEMBERS = Role.STUDENT, Role.TA, Role.TEACHER

_by_names = (
    select(Enrolment)
    .join(Enrolment.term)
    .join(Enrolment.user)
    .where(Term.slug == bindparam("term"), User.username == bindparam("username"))
    .options(contains_eager(Enrolment.term), contains_eager(Enrolment.user))
)
_lock_all = (
    select(Enrolment.id)
    .where(Enrolment.term_id == bindparam("term"))
    .order_by(Enrolment.id)
    .with_for_update(key_share=True)
)
_lock_some = _lock_all.where(Enrolment.id.in_(bindparam("ids")))


def plain_username(typed: str) -> str:
    return typed.strip().lower()


def checked_username(typed: str) -> str:
    username = plain_username(typed)
    if not re.fullmatch(r"\w[\w.@+-]{0,99}", username):
        raise Refusal(f"{username[:100]!r} is not a username: use up to 100 letters, digits and . _ @ + -")
    return username


def find_user(db: Session, username: str) -> User | None:
    return db.scalar(select(User).where(User.username == plain_username(username)))


def enrol(
    db: Session,
    term: Term,
    username: str,
    *,
    role: Role | None = None,
    name: str | None = None,
    email: str | None = None,
    university_id: str | None = None,
    lab_group: str | None = None,
) -> Enrolment:
    """For invented people: it checks no authority and keeps no record. Real ones go by `change_people`."""
    username = checked_username(username)
    user = find_user(db, username) or User(username=username, name=username)
    user.name = printable(" ".join((name or "").split()), 200) or user.name
    user.email = email or user.email
    user.university_id = university_id or user.university_id
    db.add(user)
    db.flush()
    enrolment = enrolment_of(db, term.slug, username) or Enrolment(term_id=term.id, user=user)
    enrolment.role = role or enrolment.role or Role.STUDENT
    enrolment.lab_group = lab_group or enrolment.lab_group
    db.add(enrolment)
    db.flush()
    return enrolment


def enrolment_of(db: Session, term_slug: str, username: str) -> Enrolment | None:
    """With its term and user loaded."""
    return db.scalar(_by_names, {"term": term_slug, "username": plain_username(username)})


def enrolment_by_id(db: Session, term_id: int, enrolment_id: int) -> Enrolment | None:
    """With its term and user loaded."""
    return db.scalar(
        select(Enrolment)
        .where(Enrolment.id == enrolment_id, Enrolment.term_id == term_id)
        .options(joinedload(Enrolment.term), joinedload(Enrolment.user))
    )


def enrolments_of(db: Session, user: User) -> list[Enrolment]:
    return list(
        db.scalars(
            select(Enrolment)
            .where(Enrolment.user_id == user.id, Enrolment.role.in_(MEMBERS))
            .options(joinedload(Enrolment.term))
            .order_by(Enrolment.term_id.desc())
        )
    )


def people_in(
    db: Session, term_id: int, *roles: Role, only: Collection[int] | None = None
) -> list[Enrolment]:
    """By username, with their users loaded."""
    return list(
        db.scalars(
            select(Enrolment)
            .join(Enrolment.user)
            .where(Enrolment.term_id == term_id, Enrolment.role.in_(roles))
            .where(true() if only is None else Enrolment.id.in_(only))
            .options(contains_eager(Enrolment.user))
            .order_by(User.username)
        )
    )


def is_named(user: User, words: Collection[str]) -> bool:
    """Takes folded words."""
    names = folded(f"{user.name} {user.username} {user.university_id or ''} {user.email or ''}")
    return all(word in names for word in words)


def require_staff(by: Enrolment) -> None:
    if not by.is_staff:
        raise Refusal("Only staff can do this.")


def require_teacher(by: Enrolment) -> None:
    if by.role is not Role.TEACHER:
        raise Refusal("Only a teacher can do this.")


def lock_enrolments(db: Session, term_id: int, ids: Collection[int] | None = None) -> set[int]:
    """Makes every other change to these people's work wait for this transaction. None means everybody.

    Take it before touching any other row, so that two transactions never wait for each other.
    Returns those of the ids that are in the term. A frozen term refuses here, and so to every change.
    """
    query = _lock_all if ids is None else _lock_some
    locked = set(db.scalars(query, {"term": term_id, "ids": list(ids or ())}))
    require_unfrozen(db, term_id)  # after the wait: a freeze holds all of these locks
    return locked
