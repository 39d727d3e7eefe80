"""Sessions, kept on the server so that signing out really ends one."""

import hashlib
import secrets
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session, joinedload

from grader.store.columns import now
from grader.store.models import Login, User

LIFETIME = timedelta(days=14)


def start_login(db: Session, user: User) -> str:
    """Returns the cookie's value."""
    db.execute(delete(Login).where(Login.expires_at < now()))
    token = secrets.token_urlsafe(32)
    db.add(
        Login(
            token_hash=_hashed(token),
            user_id=user.id,
            csrf_token=secrets.token_urlsafe(32),
            expires_at=now() + LIFETIME,
        )
    )
    return token


def find_login(db: Session, token: str) -> Login | None:
    return db.scalar(
        select(Login)
        .where(Login.token_hash == _hashed(token), Login.expires_at > now())
        .options(joinedload(Login.user))
    )


def end_login(db: Session, login: Login) -> None:
    db.execute(delete(Login).where(Login.token_hash == login.token_hash))


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
