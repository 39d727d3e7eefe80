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
    DROPPED = "dropped"  # keeps their history, but is in no list and sees no page of the course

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
    calendar_hash: Mapped[str | None] = mapped_column(unique=True)  # of the token in their feed's address

    term: Mapped[Term] = relationship(lazy="raise_on_sql")
    user: Mapped[User] = relationship(lazy="raise_on_sql")

    @property
    def is_staff(self) -> bool:
        return self.role in (Role.TA, Role.TEACHER)


class Login(Base):
    """A signed-in browser, or a personal token for the API. Only a hash of the secret is kept."""

    __tablename__ = "logins"

    token_hash: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    label: Mapped[str | None]  # only a personal token has one
    csrf_token: Mapped[str]
    viewing_id: Mapped[int | None] = mapped_column(ForeignKey("enrolments.id"))  # staff, as this student
    expires_at: Mapped[datetime] = mapped_column(index=True)

    user: Mapped[User] = relationship(lazy="raise_on_sql")


class PasswordLink(Base):
    """Sets a password, once. Only a hash of its token is kept."""

    __tablename__ = "password_links"

    token_hash: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    seen_by_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))  # the teacher who passes it on
    expires_at: Mapped[datetime] = mapped_column(index=True)


class SignInAttempt(Base):
    """A recent try at a password that has not succeeded."""

    __tablename__ = "sign_in_attempts"
    __table_args__ = (Index(None, "username_hash", "at"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    username_hash: Mapped[str]  # people type passwords into the wrong field
    at: Mapped[datetime]
