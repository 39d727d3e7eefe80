"""Tokens for the API. Each is a login with a label, so whatever signs a user out everywhere ends them too."""

from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.accounts.tokens import hashed, new_token
from grader.refusal import Refusal
from grader.store.columns import now
from grader.store.models import Login
from grader.text import printable

LIFETIME = timedelta(days=180)
MAX_TOKENS = 20
MAX_LABEL = 60
_PREFIX = "grader_"  # so that people and secret scanners can tell what has leaked


def issue_token(db: Session, user_id: int, label: str) -> str:
    """Returns the token, which can never be read again."""
    label = " ".join(label.split())
    if not 0 < len(label) <= MAX_LABEL:
        raise Refusal(f"Say in up to {MAX_LABEL} characters where you will use the token, such as “laptop”.")
    if len(tokens_of(db, user_id)) >= MAX_TOKENS:
        raise Refusal(f"You have {MAX_TOKENS} tokens already. Revoke one that you no longer use.")
    token = _PREFIX + new_token()
    db.add(
        Login(
            token_hash=hashed(token),
            user_id=user_id,
            label=printable(label),
            csrf_token=new_token(),
            expires_at=now() + LIFETIME,
        )
    )
    return token


def tokens_of(db: Session, user_id: int) -> list[Login]:
    """Those that still work, newest first."""
    own = select(Login).where(Login.user_id == user_id, Login.label.is_not(None), Login.expires_at > now())
    return list(db.scalars(own.order_by(Login.expires_at.desc())))


def revoke_token(db: Session, user_id: int, token_hash: str) -> None:
    db.execute(delete(Login).where(Login.user_id == user_id, Login.token_hash == token_hash))
