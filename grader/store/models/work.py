"""Uploads, and the runs that grade them."""

from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction

import msgspec
from sqlalchemy import JSON, ForeignKey, Index, LargeBinary, UniqueConstraint, text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.judge.report import Report, Verdict
from grader.store.columns import Base, now
from grader.store.models.grades import Comment
from grader.store.models.people import Enrolment


class Submission(Base):
    """An accepted upload. It never changes."""

    __tablename__ = "submissions"
    __table_args__ = (
        UniqueConstraint("enrolment_id", "assignment", "number"),
        UniqueConstraint("enrolment_id", "request_key"),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    enrolment_id: Mapped[int] = mapped_column(ForeignKey("enrolments.id"))
    assignment: Mapped[str]
    number: Mapped[int]  # from 1, for each student and assignment
    uploaded_at: Mapped[datetime]  # the time that counts: that of the last byte, unless staff backdated it
    on_behalf_by_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    lab_group: Mapped[str | None]  # at the time, so that a change of group costs past work nothing
    request_key: Mapped[str]  # the same for a form that is posted twice
    hours: Mapped[Decimal | None]
    llm_log: Mapped[str | None] = mapped_column(deferred=True, deferred_raiseload=True)

    enrolment: Mapped[Enrolment] = relationship(lazy="raise_on_sql")
    comments: Mapped[list[Comment]] = relationship(viewonly=True, lazy="raise_on_sql")
    run: Mapped[Run] = relationship(
        primaryjoin="and_(Submission.id == Run.submission_id, Run.counts)",
        viewonly=True,
        lazy="raise_on_sql",
        innerjoin=True,
    )


class SubmittedFile(Base):
    """A file exactly as it was handed in."""

    __tablename__ = "submitted_files"

    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    data: Mapped[bytes] = mapped_column(LargeBinary)


class RegradeState(StrEnum):
    OPEN = "open"  # its runs are being graded, or await a decision; no score has changed
    APPLIED = "applied"
    DISCARDED = "discarded"
    UNDONE = "undone"

    @property
    def label(self) -> str:
        return "Not applied yet" if self is RegradeState.OPEN else self.value.capitalize()


class Regrade(Base):
    __tablename__ = "regrades"

    id: Mapped[int] = mapped_column(primary_key=True)
    term_id: Mapped[int] = mapped_column(ForeignKey("terms.id"), index=True)
    selection: Mapped[str]  # in words
    state: Mapped[RegradeState] = mapped_column(default=RegradeState.OPEN)
    lowers: Mapped[bool] = mapped_column(default=False)  # whether worse results were applied too
    started_by_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))  # None on the command line
    started_at: Mapped[datetime] = mapped_column(default=now)
    applied_at: Mapped[datetime | None]


class RunState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    PAUSED = "paused"  # with its regrade
    DONE = "done"
    FAILED = "failed"  # our failure, too many times: never a verdict


# Literal, because a partial index serves only a query that repeats its condition.
UNFINISHED = text("finished_at IS NULL")
TROUBLED = text("trouble IS NOT NULL")


class Run(Base):
    """One grading of a submission, and until it is finished, its place in the queue."""

    __tablename__ = "runs"
    __table_args__ = (
        Index(
            "ix_runs_counting",
            "submission_id",
            unique=True,
            sqlite_where=text("counts = 1"),
            postgresql_where=text("counts"),
        ),
        Index(
            "ix_runs_queue", "priority", "turn_at", "id", sqlite_where=UNFINISHED, postgresql_where=UNFINISHED
        ),
        Index(
            "ix_runs_student_queue",
            "enrolment_id",
            "priority",
            sqlite_where=UNFINISHED,
            postgresql_where=UNFINISHED,
        ),
        Index("ix_runs_troubled", "submission_id", sqlite_where=TROUBLED, postgresql_where=TROUBLED),
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id"), index=True)
    regrade_id: Mapped[int | None] = mapped_column(ForeignKey("regrades.id"), index=True)
    counts: Mapped[bool]  # true of exactly one run of each submission
    replaces_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id"))  # counted before this one did

    enrolment_id: Mapped[int] = mapped_column(ForeignKey("enrolments.id"))  # whose turn it takes
    state: Mapped[RunState] = mapped_column(default=RunState.QUEUED)
    priority: Mapped[int]  # lowest first
    turn_at: Mapped[datetime] = mapped_column(default=now)  # earliest first, and not before this
    attempts: Mapped[int] = mapped_column(default=0)
    lease: Mapped[str | None]  # only its holder may record a result
    lease_until: Mapped[datetime | None]
    worker: Mapped[str | None]
    trouble: Mapped[str | None]  # for staff alone: why it waits, or why it failed
    queued_at: Mapped[datetime] = mapped_column(default=now)
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]

    # Set when the state is DONE. All but the fingerprint repeat the report, so that lists need not read it.
    fingerprint: Mapped[str | None]
    verdict: Mapped[Verdict | None]
    share: Mapped[Fraction | None]
    failures: Mapped[dict[str, str | None] | None] = mapped_column(  # failed check -> its known mistake
        JSON(none_as_null=True), deferred=True, deferred_raiseload=True
    )
    report_json: Mapped[str | None] = mapped_column(deferred=True, deferred_raiseload=True)

    @property
    def passed(self) -> bool:
        return self.verdict is Verdict.PASSED

    def full_report(self) -> Report | None:
        """With the hidden cases: students get only its `for_student()`."""
        return msgspec.json.decode(self.report_json, type=Report) if self.report_json else None
