"""Tells a student where their upload stands in the queue."""

from sqlalchemy import func, or_, select
from sqlalchemy.orm import Session

from grader.jobs.queue import LIVE
from grader.store.models import Run, RunState


def place_in_queue(db: Session, run_id: int) -> str:
    """Students take turns, so somebody else's flood of uploads counts as one place."""
    columns = Run.id, Run.enrolment_id, Run.state, Run.trouble, Run.attempts, Run.turn_at
    run = db.execute(select(*columns).where(Run.id == run_id)).one()
    if run.state is not RunState.QUEUED:
        return "It is being graded now."
    if run.trouble and not run.attempts:
        return "It waits for the assignment's checks, and staff can see why."
    own = Run.enrolment_id == run.enrolment_id
    earlier = (Run.turn_at < run.turn_at) | ((Run.turn_at == run.turn_at) & (Run.id < run.id))
    own_ahead, others_ahead = db.execute(
        select(
            func.count().filter(own, Run.id < run.id),
            func.count(Run.enrolment_id.distinct()).filter(~own, earlier, Run.state == RunState.QUEUED),
        ).where(Run.finished_at.is_(None), Run.priority == LIVE, or_(Run.trouble.is_(None), Run.attempts > 0))
    ).one()
    ahead = own_ahead + others_ahead
    return f"It is number {ahead + 1} in the queue." if ahead else "It is next in the queue."
