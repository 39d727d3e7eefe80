"""Sets and checks passwords. Guessing is slowed for each account, since a whole lab shares one address."""

from datetime import timedelta
from functools import cache
from threading import BoundedSemaphore

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from grader.accounts.people import find_user, plain_username
from grader.accounts.tokens import hashed, new_token
from grader.refusal import Refusal
from grader.store.columns import now
from grader.store.database import Database
from grader.store.models import Login, PasswordLink, SignInAttempt, User

MIN_LENGTH = 10
MAX_TRIES = 10
WINDOW_MINUTES = 5

_hasher = PasswordHasher()
_hashing = BoundedSemaphore(4)  # each hash takes 64 MB


class Throttled(Refusal):
    pass


def hash_password(password: str) -> str:
    if len(password) < MIN_LENGTH:
        raise Refusal(f"That password is too short: use at least {MIN_LENGTH} characters.")
    with _hashing:
        return _hasher.hash(password)


def set_password(db: Session, user_id: int, password_hash: str) -> None:
    """Also signs the user out everywhere, ends their links and forgets their wrong tries."""
    user = db.get_one(User, user_id)
    user.password_hash = password_hash
    db.execute(delete(PasswordLink).where(PasswordLink.user_id == user_id))
    db.execute(delete(SignInAttempt).where(SignInAttempt.username_hash == hashed(user.username)))
    db.execute(delete(Login).where(Login.user_id == user_id))


def authenticate(database: Database, username: str, password: str) -> User:
    """An unknown name gets the same answer as a wrong password, and takes as long.

    The try is committed before the slow check, so that parallel guesses count too.
    """
    key = hashed(plain_username(username))
    tries = SignInAttempt.username_hash == key
    with database.writing() as db:
        db.execute(delete(SignInAttempt).where(SignInAttempt.at < now() - timedelta(minutes=WINDOW_MINUTES)))
        if db.execute(select(func.count()).where(tries)).scalar_one() >= MAX_TRIES:
            raise Throttled(f"Too many wrong passwords. Try again in {WINDOW_MINUTES} minutes.")
        db.add(SignInAttempt(username_hash=key, at=now()))
        user = find_user(db, username)
    if not _matches((user and user.password_hash) or _decoy(), password) or user is None:
        raise Refusal("The username or password is wrong.")
    with database.writing() as db:
        db.execute(delete(SignInAttempt).where(tries))
    return user


def _matches(password_hash: str, password: str) -> bool:
    try:
        with _hashing:
            return _hasher.verify(password_hash, password)
    except VerificationError:
        return False


@cache
def _decoy() -> str:
    return hash_password(new_token())
