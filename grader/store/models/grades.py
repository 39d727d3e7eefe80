"""What staff decide, and the scores that follow from it."""

from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.scoring.score import Status
from grader.store.columns import Base, now
from grader.store.models.people import User


class AuditRecord(Base):
    """One change by staff, in words. Written in the transaction that makes it, and never edited."""

    __tablename__ = "audit_records"

    id: Mapped[int] = mapped_column(primary_key=True)
    term_id: Mapped[int] = mapped_column(ForeignKey("terms.id"), index=True)
    at: Mapped[datetime] = mapped_column(default=now)
    actor_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))  # None on the command line
    action: Mapped[str]
    enrolment_id: Mapped[int | None] = mapped_column(ForeignKey("enrolments.id"), index=True)
    item: Mapped[str | None]  # the slug of an assignment or a written test
    old: Mapped[str | None]
    new: Mapped[str | None]
    reason: Mapped[str] = mapped_column(default="")

    actor: Mapped[User | None] = relationship(lazy="raise_on_sql")


class MarkKind(StrEnum):
    BONUS = "bonus"  # has points and shown_on
    OVERRIDE = "override"  # points and passed
    PART = "part"  # points, for the hand-marked part that `part` names
    TEST = "test"  # points, or None for absent; and whether they are from a replacement
    EXTENSION = "extension"  # until
    EXCUSED = "excused"  # no value; for an assignment or a written test


class Mark(Base):
    """Anything entered by hand for one student. No upload or regrade touches it."""

    __tablename__ = "marks"

    enrolment_id: Mapped[int] = mapped_column(ForeignKey("enrolments.id"), primary_key=True)
    item: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[MarkKind] = mapped_column(primary_key=True)
    part: Mapped[str] = mapped_column(primary_key=True, default="")

    points: Mapped[Decimal | None]
    passed: Mapped[bool | None]
    shown_on: Mapped[date | None]
    until: Mapped[datetime | None]
    replacement: Mapped[bool] = mapped_column(default=False)

    # The record of its last change: who, when and why. An editor must name the version that they saw.
    version: Mapped[int] = mapped_column(ForeignKey("audit_records.id"))
    record: Mapped[AuditRecord] = relationship(lazy="raise_on_sql")


class Publication(Base):
    """Students see a written test's marks once this row exists."""

    __tablename__ = "publications"

    term_id: Mapped[int] = mapped_column(ForeignKey("terms.id"), primary_key=True)
    test: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(default=now)


class Comment(Base):
    """Staff's remark on a line of a submission, which its student sees."""

    __tablename__ = "comments"

    id: Mapped[int] = mapped_column(primary_key=True)
    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id"), index=True)
    file: Mapped[str]  # a key of Upload.sources
    line: Mapped[int]
    text: Mapped[str]
    author_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    at: Mapped[datetime] = mapped_column(default=now)

    author: Mapped[User] = relationship(lazy="raise_on_sql")


class StoredGrace(Base):
    """The time to fix it that a regrade owes a student whose score it lowered."""

    __tablename__ = "graces"

    enrolment_id: Mapped[int] = mapped_column(ForeignKey("enrolments.id"), primary_key=True)
    assignment: Mapped[str] = mapped_column(primary_key=True)
    regrade_id: Mapped[int] = mapped_column(ForeignKey("regrades.id"), primary_key=True)
    until: Mapped[datetime]
    stands_for: Mapped[datetime]
    lab_group: Mapped[str | None]


class Setback(Base):
    """What a score was until a regrade, or its undoing, lowered it. The student is told of it."""

    __tablename__ = "setbacks"

    enrolment_id: Mapped[int] = mapped_column(ForeignKey("enrolments.id"), primary_key=True)
    assignment: Mapped[str] = mapped_column(primary_key=True)
    regrade_id: Mapped[int] = mapped_column(ForeignKey("regrades.id"), primary_key=True)
    at: Mapped[datetime] = mapped_column(default=now)
    points: Mapped[Decimal]  # without the bonus
    passed: Mapped[bool]


class StoredScore(Base):
    """Written only by `grader.scores.rescore`. There is no row where there is nothing to score."""

    __tablename__ = "scores"

    enrolment_id: Mapped[int] = mapped_column(ForeignKey("enrolments.id"), primary_key=True)
    assignment: Mapped[str] = mapped_column(primary_key=True)
    points: Mapped[Decimal]  # without the bonus
    bonus: Mapped[Decimal]
    passed: Mapped[bool]
    status: Mapped[Status]
    submission_id: Mapped[int | None] = mapped_column(ForeignKey("submissions.id"))  # the one that counts
    explanation: Mapped[list[str]] = mapped_column(JSON)

    @property
    def total(self) -> Decimal:
        return self.points + self.bonus
