"""A run that was given up, for the queue page's retry button to grade."""

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from grader.jobs.queue import MAX_ATTEMPTS
from grader.judge.report import Verdict
from grader.store.models import Enrolment, Run, RunState, Term


def add_failed_run(db: Session, term: Term) -> None:
    """The term's newest wrong upload loses its result."""
    runs = (
        select(Run.id).join(Enrolment, Run.enrolment_id == Enrolment.id).where(Enrolment.term_id == term.id)
    )
    newest = db.scalar(
        runs.where(Run.counts, Run.verdict != Verdict.PASSED).order_by(Run.queued_at.desc()).limit(1)
    )
    no_result = dict.fromkeys(("fingerprint", "verdict", "share", "failures", "report_json"))
    given_up = {
        "state": RunState.FAILED,
        "attempts": MAX_ATTEMPTS,
        "trouble": "The worker stopped while it was grading this.",
    }
    db.execute(update(Run).where(Run.id == newest).values(no_result | given_up))
