"""Searches for copied solutions, what they found, and the cases that staff opened."""

from datetime import datetime, timedelta
from enum import StrEnum

from sqlalchemy import JSON, Double, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.store.columns import Base, now
from grader.store.models.grades import AuditRecord
from grader.store.models.people import Enrolment, User

SILENCE = timedelta(seconds=30)


class Search(Base):
    """One comparison of an assignment's uploads. It names no student, so erasure has nothing to do here."""

    __tablename__ = "similarity_searches"

    id: Mapped[int] = mapped_column(primary_key=True)
    term_id: Mapped[int] = mapped_column(ForeignKey("terms.id"))
    assignment: Mapped[str]
    started_by_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    started_at: Mapped[datetime] = mapped_column(default=now)
    seen_at: Mapped[datetime] = mapped_column(default=now)  # renewed while its process lives
    trouble: Mapped[str | None]  # why it failed

    # Set together with its findings.
    notable: Mapped[float | None] = mapped_column(Double)
    distribution: Mapped[list[int] | None] = mapped_column(JSON(none_as_null=True))
    supplied: Mapped[list[str] | None] = mapped_column(JSON(none_as_null=True))
    scope: Mapped[str | None]  # what was compared, in words

    started_by: Mapped[User] = relationship(lazy="raise_on_sql")

    @property
    def done(self) -> bool:
        return self.notable is not None

    @property
    def running(self) -> bool:
        """One that is neither running nor done has failed, even if nobody lived to say why."""
        return not (self.done or self.trouble) and now() - self.seen_at < SILENCE


class Finding(Base):
    """A student's upload beside another's, an archived one or the reference. It never changes."""

    __tablename__ = "similarity_findings"

    id: Mapped[int] = mapped_column(primary_key=True)
    search_id: Mapped[int] = mapped_column(ForeignKey("similarity_searches.id"), index=True)
    a_id: Mapped[int] = mapped_column(ForeignKey("enrolments.id"))  # always of the search's term
    b_id: Mapped[int | None] = mapped_column(ForeignKey("enrolments.id"))
    archived: Mapped[str | None]  # the entry of an archive that is the other side
    score: Mapped[float] = mapped_column(Double)
    cluster: Mapped[int | None]
    evidence_json: Mapped[str] = mapped_column(deferred=True, deferred_raiseload=True)

    search: Mapped[Search] = relationship(lazy="raise_on_sql")
    a: Mapped[Enrolment] = relationship(foreign_keys=a_id, lazy="raise_on_sql")
    b: Mapped[Enrolment | None] = relationship(foreign_keys=b_id, lazy="raise_on_sql")

    @property
    def with_reference(self) -> bool:
        return self.b_id is None and self.archived is None

    @property
    def other(self) -> str:
        return self.b.user.name if self.b else self.archived or "The reference solution"

    @property
    def students(self) -> list[Enrolment]:
        """Those of the search's term, for whom a case can be opened."""
        return [one for one in (self.a, self.b) if one and one.term_id == self.a.term_id]


class UnreadFile(Base):
    __tablename__ = "similarity_unread_files"

    id: Mapped[int] = mapped_column(primary_key=True)
    search_id: Mapped[int] = mapped_column(ForeignKey("similarity_searches.id"), index=True)
    enrolment_id: Mapped[int | None] = mapped_column(ForeignKey("enrolments.id"))
    place: Mapped[str]  # whose upload, or which entry of an archive
    message: Mapped[str]


class CaseState(StrEnum):
    OPEN = "open"  # holds the grant of credit
    CONFIRMED = "confirmed"  # denies it
    DISMISSED = "dismissed"


class Case(Base):
    """A suspicion of plagiarism against one student. Only a person opens or decides one."""

    __tablename__ = "plagiarism_cases"
    __table_args__ = (UniqueConstraint("enrolment_id", "assignment"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    enrolment_id: Mapped[int] = mapped_column(ForeignKey("enrolments.id"))
    assignment: Mapped[str]
    state: Mapped[CaseState]
    version: Mapped[int] = mapped_column(ForeignKey("audit_records.id"))  # as a mark's

    student: Mapped[Enrolment] = relationship(lazy="raise_on_sql")
    record: Mapped[AuditRecord] = relationship(lazy="raise_on_sql")


class Exhibit(Base):
    """A finding that a case rests on. It is a table apart so that erasing the other student ends no case."""

    __tablename__ = "plagiarism_exhibits"

    case_id: Mapped[int] = mapped_column(ForeignKey("plagiarism_cases.id"), primary_key=True)
    finding_id: Mapped[int] = mapped_column(ForeignKey("similarity_findings.id"), primary_key=True)
