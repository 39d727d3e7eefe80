"""One-time links that set a password. Opening one spends nothing, since mail scanners open them too."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from grader.accounts.custody import beyond_reach, lock_accounts
from grader.accounts.passwords import set_password
from grader.accounts.tokens import hashed, new_token
from grader.refusal import Refusal
from grader.settings import Settings
from grader.store.columns import now
from grader.store.models import PasswordLink, User


class DeadLink(Refusal):
    def __init__(self) -> None:
        super().__init__("This link has been used, has expired or was withdrawn. Ask for a new one.")


def issue_links(
    db: Session, user_ids: Sequence[int], lifetime: timedelta, seen_by_id: int | None = None
) -> list[str]:
    """A token for each. `seen_by_id` is the teacher who gets them to pass on."""
    db.execute(delete(PasswordLink).where(PasswordLink.expires_at < now()))
    tokens = [new_token() for _ in user_ids]
    shared = {"expires_at": now() + lifetime, "seen_by_id": seen_by_id}
    if rows := [
        {"token_hash": hashed(token), "user_id": user_id, **shared}
        for token, user_id in zip(tokens, user_ids, strict=True)
    ]:
        db.connection().execute(insert(PasswordLink), rows)
    return tokens


def link_address(settings: Settings, token: str) -> str:
    """From the settings alone: a request's Host header is the sender's to choose."""
    return f"{settings.address}/password/{token}"


def link_owner(db: Session, token: str) -> User:
    """A link that a teacher has seen is dead once its owner is also in somebody else's course."""
    link = db.scalar(
        select(PasswordLink).where(PasswordLink.token_hash == hashed(token), PasswordLink.expires_at > now())
    )
    if link is None or (link.seen_by_id and beyond_reach(db, link.seen_by_id, [link.user_id])):
        raise DeadLink
    return db.get_one(User, link.user_id)


def use_link(db: Session, token: str, password_hash: str) -> User:
    lock_accounts(db)
    user = link_owner(db, token)
    set_password(db, user.id, password_hash)
    return user
