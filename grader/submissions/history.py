"""Finds submissions, each with the run that counts."""

from collections import defaultdict
from datetime import datetime

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session, contains_eager, joinedload, undefer

from grader.store.models import Enrolment, Run, RunState, Submission

_attempts = (
    select(Submission)
    .where(Submission.enrolment_id == bindparam("person"), Submission.assignment == bindparam("slug"))
    .options(joinedload(Submission.run), joinedload(Submission.comments))
    .order_by(Submission.number.desc())
)
_whole = (
    select(Submission)
    .join(Submission.enrolment)
    .where(Submission.id == bindparam("submission"), Enrolment.term_id == bindparam("term"))
    .options(
        undefer(Submission.llm_log),
        contains_eager(Submission.enrolment).joinedload(Enrolment.user),
        joinedload(Submission.run).undefer(Run.report_json),
    )
)
_times = select(Submission.assignment, Submission.uploaded_at).where(
    Submission.enrolment_id == bindparam("person")
)
_finished_at = select(Run.finished_at).where(Run.submission_id == bindparam("submission"), Run.counts)


def attempts(db: Session, enrolment_id: int, slug: str) -> list[Submission]:
    """Newest first."""
    return list(db.scalars(_attempts, {"person": enrolment_id, "slug": slug}).unique())


def upload_times(db: Session, enrolment_id: int) -> defaultdict[str, list[datetime]]:
    """By assignment. Each has spent an attempt."""
    times = defaultdict(list)
    for slug, at in db.execute(_times, {"person": enrolment_id}):
        times[slug].append(at)
    return times


def find_submission(db: Session, term_id: int, submission_id: int) -> Submission | None:
    """With its student, its report and its LLM log."""
    return db.scalar(_whole, {"submission": submission_id, "term": term_id})


def runs_of(db: Session, submission_id: int) -> list[Run]:
    return list(db.scalars(select(Run).where(Run.submission_id == submission_id).order_by(Run.id.desc())))


def is_waiting(db: Session, submission_id: int) -> bool:
    return db.scalar(_finished_at, {"submission": submission_id}) is None


def ungraded(db: Session, enrolment_id: int) -> set[str]:
    """The assignments in which some upload of this student has no result yet."""
    return set(
        db.scalars(
            select(Submission.assignment)
            .join(Submission.run)
            .where(Submission.enrolment_id == enrolment_id, Run.state != RunState.DONE)
        )
    )


def troubled(db: Session, term_id: int, limit: int = 50) -> list[Submission]:
    """Uploads without a result through a fault of ours, oldest first."""
    in_trouble = select(Run.submission_id).where(Run.trouble.is_not(None)).correlate(None)  # by their index
    return list(
        db.scalars(
            select(Submission)
            .join(Submission.run)
            .join(Submission.enrolment)
            .where(Enrolment.term_id == term_id, Submission.id.in_(in_trouble), Run.trouble.is_not(None))
            .options(
                contains_eager(Submission.run),
                contains_eager(Submission.enrolment).joinedload(Enrolment.user),
            )
            .order_by(Submission.id)
            .limit(limit)
        )
    )
