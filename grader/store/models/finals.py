"""What a term ends with: credit, exam attempts, grades, and what the registry was told of them."""

from datetime import date, datetime
from decimal import Decimal

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.scoring.exam import ExamAttempt
from grader.store.columns import Base, now
from grader.store.models.grades import AuditRecord
from grader.store.models.people import User


class CreditGrant(Base):
    """Only a teacher's revocation removes it."""

    __tablename__ = "credit_grants"

    enrolment_id: Mapped[int] = mapped_column(ForeignKey("enrolments.id"), primary_key=True)
    record_id: Mapped[int] = mapped_column(ForeignKey("audit_records.id"))  # who and when

    record: Mapped[AuditRecord] = relationship(lazy="raise_on_sql")


class StoredExamAttempt(Base):
    __tablename__ = "exam_attempts"

    enrolment_id: Mapped[int] = mapped_column(ForeignKey("enrolments.id"), primary_key=True)
    day: Mapped[date] = mapped_column(primary_key=True)
    written: Mapped[Decimal | None]  # None for a no-show
    oral: Mapped[Decimal | None]
    version: Mapped[int] = mapped_column(ForeignKey("audit_records.id"))  # as a mark's

    record: Mapped[AuditRecord] = relationship(lazy="raise_on_sql")

    @property
    def attempt(self) -> ExamAttempt:
        return ExamAttempt(self.day, self.written, self.oral, no_show=self.written is None)


class Grade(Base):
    """A letter that was given. It stands, whatever the points say later, until staff give another."""

    __tablename__ = "grades"

    enrolment_id: Mapped[int] = mapped_column(ForeignKey("enrolments.id"), primary_key=True)
    letter: Mapped[str]


class RegistryExport(Base):
    __tablename__ = "registry_exports"

    id: Mapped[int] = mapped_column(primary_key=True)
    term_id: Mapped[int] = mapped_column(ForeignKey("terms.id"))
    at: Mapped[datetime] = mapped_column(default=now)
    by_id: Mapped[int] = mapped_column(ForeignKey("users.id"))

    by: Mapped[User] = relationship(lazy="raise_on_sql")


class RegistryLine(Base):
    """What one export said of one student. It never changes."""

    __tablename__ = "registry_lines"

    export_id: Mapped[int] = mapped_column(ForeignKey("registry_exports.id"), primary_key=True)
    enrolment_id: Mapped[int] = mapped_column(ForeignKey("enrolments.id"), primary_key=True)
    credit_on: Mapped[date | None]
    exam_on: Mapped[date | None]
    letter: Mapped[str | None]
