"""What people are told, on the site and by mail."""

from datetime import datetime

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.store.columns import Base, now
from grader.store.models.people import User


class Announcement(Base):
    __tablename__ = "announcements"

    id: Mapped[int] = mapped_column(primary_key=True)
    term_id: Mapped[int] = mapped_column(ForeignKey("terms.id"))
    author_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    at: Mapped[datetime] = mapped_column(default=now)
    title: Mapped[str]
    text: Mapped[str]

    author: Mapped[User] = relationship(lazy="raise_on_sql")


class Notice(Base):
    """Written in the transaction that makes the change of which it tells."""

    __tablename__ = "notices"
    __table_args__ = (Index(None, "enrolment_id", "read"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    enrolment_id: Mapped[int] = mapped_column(ForeignKey("enrolments.id"))
    at: Mapped[datetime] = mapped_column(default=now)
    title: Mapped[str]
    text: Mapped[str]  # empty for an announcement, which holds its own
    path: Mapped[str]  # of the page with the details, within the course
    announcement_id: Mapped[int | None] = mapped_column(ForeignKey("announcements.id"))
    read: Mapped[bool] = mapped_column(default=False)


class Letter(Base):
    """A mail that has not been delivered yet. It holds no secret: a password link is made as it leaves."""

    __tablename__ = "outbox"

    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    subject: Mapped[str]
    text: Mapped[str]
    path: Mapped[str | None]  # the letter ends with this address on the site,
    link_hours: Mapped[int | None]  # or with a password link that lasts so long
    written_at: Mapped[datetime] = mapped_column(default=now)
    due_at: Mapped[datetime | None] = mapped_column(default=now, index=True)  # None once refused for good
    attempts: Mapped[int] = mapped_column(default=0)
    trouble: Mapped[str | None]
