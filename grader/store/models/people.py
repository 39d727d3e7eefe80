"""Who people are, what they are in each term, and how they stay signed in."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.store.columns import Base
from grader.store.models.terms import Term


class Role(StrEnum):
    STUDENT = "student"
    TA = "ta"
    TEACHER = "teacher"

    @property
    def label(self) -> str:
        return "TA" if self is Role.TA else self.value


class User(Base):
    __tablename__ = "users"

    id: Mapped[int] = mapped_column(primary_key=True)
    username: Mapped[str] = mapped_column(unique=True)  # in lower case
    name: Mapped[str]
    email: Mapped[str | None]
    university_id: Mapped[str | None]
    password_hash: Mapped[str | None]  # without one, no password signs in


class Enrolment(Base):
    """One person in one term. Uploads, marks and scores belong to this, and change under its row lock."""

    __tablename__ = "enrolments"
    __table_args__ = (UniqueConstraint("term_id", "user_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    term_id: Mapped[int] = mapped_column(ForeignKey("terms.id"))
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    role: Mapped[Role]
    lab_group: Mapped[str | None]

    term: Mapped[Term] = relationship(lazy="raise_on_sql")
    user: Mapped[User] = relationship(lazy="raise_on_sql")

    @property
    def is_staff(self) -> bool:
        return self.role is not Role.STUDENT


class Login(Base):
    """A signed-in browser. Only a hash of its cookie is kept."""

    __tablename__ = "logins"

    token_hash: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    csrf_token: Mapped[str]
    expires_at: Mapped[datetime] = mapped_column(index=True)

    user: Mapped[User] = relationship(lazy="raise_on_sql")


class SignInAttempt(Base):
    """A recent try at a password that has not succeeded."""

    __tablename__ = "sign_in_attempts"
    __table_args__ = (Index(None, "username_hash", "at"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    username_hash: Mapped[str]  # people type passwords into the wrong field
    at: Mapped[datetime]
