"""Finds submissions, each with the run that counts."""

from sqlalchemy import select
from sqlalchemy.orm import Session, contains_eager, joinedload, selectinload, undefer

from grader.store.models import Enrolment, Run, RunState, Submission


def attempts(db: Session, enrolment_id: int, slug: str) -> list[Submission]:
    """Newest first."""
    return list(
        db.scalars(
            select(Submission)
            .where(Submission.enrolment_id == enrolment_id, Submission.assignment == slug)
            .options(joinedload(Submission.run), selectinload(Submission.comments))
            .order_by(Submission.number.desc())
        )
    )


def find_submission(db: Session, term_id: int, submission_id: int) -> Submission | None:
    """With its student, its report and its LLM log."""
    return db.scalar(
        select(Submission)
        .join(Submission.enrolment)
        .where(Submission.id == submission_id, Enrolment.term_id == term_id)
        .options(
            undefer(Submission.llm_log),
            contains_eager(Submission.enrolment).joinedload(Enrolment.user),
            joinedload(Submission.run).undefer(Run.report_json),
        )
    )


def runs_of(db: Session, submission_id: int) -> list[Run]:
    return list(db.scalars(select(Run).where(Run.submission_id == submission_id).order_by(Run.id.desc())))


def is_waiting(db: Session, submission_id: int) -> bool:
    counting = select(Run.finished_at).select_from(Submission).join(Submission.run)
    return db.scalar(counting.where(Submission.id == submission_id)) is None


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
    return list(
        db.scalars(
            select(Submission)
            .join(Submission.run)
            .join(Submission.enrolment)
            .where(Enrolment.term_id == term_id, Run.trouble.is_not(None))
            .options(
                contains_eager(Submission.run),
                contains_eager(Submission.enrolment).joinedload(Enrolment.user),
            )
            .order_by(Submission.id)
            .limit(limit)
        )
    )
