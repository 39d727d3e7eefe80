"""Finds the account of somebody whom the provider has vouched for. A claim counts only the first time."""

import logging

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from grader.accounts.custody import lock_accounts
from grader.accounts.people import MEMBERS, enrolments_of, find_user
from grader.refusal import Refusal
from grader.sign_on.provider import SignOnFailed, Vouched, failure_for
from grader.store.models import Enrolment, Identity, Login, User
from grader.text import printable

log = logging.getLogger(__name__)


def account_of(db: Session, person: Vouched, claim: str, column: str) -> User:
    """Binds the account whose `column` equals the claim, unless either side is bound. It creates none."""
    lock_accounts(db)
    if bound := db.scalar(select(Identity).filter_by(issuer=person.issuer, subject=person.subject)):
        user = db.get_one(User, bound.user_id)
        if not enrolments_of(db, user):
            raise _not_on_a_roster(user.username)
        return user
    user = _on_a_roster(db, _trusted(person, claim), column)
    if db.get(Identity, user.id):
        log.warning("Single sign-on refused a second identity for user %d", user.id)
        raise SignOnFailed(
            403,
            "This account belongs to another sign-in",
            "The account that matches you is tied to a different university account. Sign in with that "
            "one or, if yours has been replaced, ask the administrator to unbind it.",
        )
    db.add(Identity(user_id=user.id, issuer=person.issuer, subject=person.subject))
    log.info("Single sign-on bound user %d", user.id)
    return user


def unbind(db: Session, username: str | None) -> int:
    """Also signs them out. None means everybody. Returns how many were bound."""
    lock_accounts(db)
    removal = delete(Identity).returning(Identity.user_id)
    if username is not None:
        if (user := find_user(db, username)) is None:
            raise Refusal(f"Nobody has the username {username!r}; see the course's list of people.")
        removal = removal.where(Identity.user_id == user.id)
    user_ids = db.scalars(removal).all()
    db.execute(delete(Login).where(Login.user_id.in_(user_ids)))
    return len(user_ids)


def _trusted(person: Vouched, claim: str) -> str:
    value = person.claims.get(claim)
    if type(value) not in (str, int) or not (value := str(value)) or not value.isprintable():
        raise failure_for("missing_claim", f"no single {claim} among {', '.join(sorted(person.claims))}")
    verified = person.claims.get("email_verified")
    # Some providers copy the address into other claims, such as preferred_username.
    is_copy = verified is not None and value.lower() == str(person.claims.get("email")).lower()
    if (claim == "email" or is_copy) and not (verified is True or verified == "true"):
        raise SignOnFailed(
            403,
            "Your e-mail address is not verified",
            f"The university's sign-in service has not confirmed that {printable(value, 200)} is yours. "
            "Verify it there and try again, or tell the administrator.",
        )
    return value


def _on_a_roster(db: Session, value: str, column: str) -> User:
    # Lowering all of Unicode would turn the Kelvin sign into somebody else's k.
    stored = getattr(User, column)
    matches = func.lower(stored) == value.lower() if value.isascii() else stored == value
    members = select(Enrolment.user_id).where(Enrolment.role.in_(MEMBERS))
    users = db.scalars(select(User).where(matches, User.id.in_(members)).limit(2)).all()
    if not users:
        raise _not_on_a_roster(value)
    if len(users) > 1:
        raise SignOnFailed(
            409,
            "More than one account matches you",
            f"The rosters give {printable(value, 200)} to several people. Ask your teacher to correct it.",
        )
    return users[0]


def _not_on_a_roster(value: str) -> SignOnFailed:
    return SignOnFailed(
        403,
        "You are not on a roster",
        f"The university knows you as {printable(value, 200)}, but no course here lists you. "
        "Send that to your teacher, and try again once they have added you.",
    )
