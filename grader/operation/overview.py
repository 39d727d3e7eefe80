"""The queue as a course's staff see it. Of other courses they learn only how many runs wait."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, Select, func, select
from sqlalchemy.orm import Session

from grader.accounts.people import lock_enrolments
from grader.gradebook.audit import record
from grader.jobs import queue
from grader.jobs.presence import live_workers
from grader.store.models import (
    Enrolment,
    Regrade,
    RegradeState,
    Run,
    RunState,
    Submission,
    Term,
    User,
    WorkerPresence,
)
from grader.terms import require_folder

SHOWN = 50  # of each list

_open_regrades = select(Regrade.id).where(Regrade.state == RegradeState.OPEN)
# A failed run of a regrade that is over would change nothing.
NEEDS_RETRY = (Run.state == RunState.FAILED) & (Run.counts | Run.regrade_id.in_(_open_regrades))
_unfinished = Run.finished_at.is_(None)


class Entry(NamedTuple):
    run: Run
    submission: Submission
    student: User


@dataclass(frozen=True)
class Overview:
    uploads: list[Entry]  # those being graded, then the others in their turn
    failed: list[Entry]
    upload_count: int
    regrade_count: int
    failed_count: int
    elsewhere_count: int
    workers: list[WorkerPresence]
    busy: set[str | None]  # names of workers


def overview(db: Session, term_id: int) -> Overview:
    def count(which: ColumnElement[bool]) -> int:
        return db.execute(select(func.count()).select_from(_entries(term_id, which).subquery())).scalar_one()

    def first(which: ColumnElement[bool]) -> list[Entry]:
        in_turn = _entries(term_id, which).order_by(Run.state != RunState.RUNNING, Run.turn_at, Run.id)
        return list(map(Entry._make, db.execute(in_turn.limit(SHOWN))))

    uploads = _unfinished & (Run.priority == queue.LIVE)
    elsewhere = select(func.count()).select_from(Run).join(Enrolment, Run.enrolment_id == Enrolment.id)
    return Overview(
        uploads=first(uploads),
        failed=first(NEEDS_RETRY),
        upload_count=count(uploads),
        regrade_count=count(_unfinished & (Run.priority == queue.REGRADE)),
        failed_count=count(NEEDS_RETRY),
        elsewhere_count=db.execute(elsewhere.where(_unfinished, Enrolment.term_id != term_id)).scalar_one(),
        workers=live_workers(db),
        busy=set(db.scalars(select(Run.worker).where(_unfinished, Run.state == RunState.RUNNING))),
    )


def retry_failed(db: Session, by: Enrolment, run_ids: Collection[int] | None = None) -> None:
    """All of the term's failed runs, or those of them that are named. Announce them after committing."""
    lock_enrolments(db, by.term_id)
    require_folder(db.get_one(Term, by.term_id))
    failed = _entries(by.term_id, NEEDS_RETRY if run_ids is None else NEEDS_RETRY & Run.id.in_(run_ids))
    for run, upload, _ in db.execute(failed.order_by(Run.id).with_for_update(key_share=True, of=Run)).all():
        queue.retry(db, run.id)
        change = {"old": "not graded", "new": f"upload {upload.number} queued again"}
        record(db, by, "retry", student_id=upload.enrolment_id, item=upload.assignment, **change)


def _entries(term_id: int, which: ColumnElement[bool]) -> Select[Run, Submission, User]:
    return (
        select(Run, Submission, User)
        .join_from(Run, Submission, Run.submission_id == Submission.id)
        .join(Submission.enrolment)
        .join(Enrolment.user)
        .where(Enrolment.term_id == term_id, which)
    )
