"""Sessions, kept on the server so that signing out really ends one."""

from datetime import timedelta

from sqlalchemy import bindparam, delete, select
from sqlalchemy.orm import Session, joinedload

from grader.accounts.tokens import hashed, new_token
from grader.store.columns import now
from grader.store.models import Login, User

LIFETIME = timedelta(days=14)

_by_hash = select(Login).where(Login.token_hash == bindparam("hash")).options(joinedload(Login.user))


def start_login(db: Session, user: User) -> str:
    """Returns the cookie's value."""
    db.execute(delete(Login).where(Login.expires_at < now()))
    token = new_token()
    db.add(
        Login(
            token_hash=hashed(token),
            user_id=user.id,
            csrf_token=new_token(),
            expires_at=now() + LIFETIME,
        )
    )
    return token


def find_login(db: Session, token: str, *, personal: bool = False) -> Login | None:
    """A cookie never serves as a personal token, nor the other way round."""
    login = db.scalar(_by_hash, {"hash": hashed(token)})
    return login if login and login.expires_at > now() and (login.label is not None) == personal else None


def end_login(db: Session, login: Login) -> None:
    db.execute(delete(Login).where(Login.token_hash == login.token_hash))
