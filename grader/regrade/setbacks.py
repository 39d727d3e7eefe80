"""What a student is told after a regrade, or its undoing, lowered their score."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from grader.scoring.points import ZERO
from grader.store.models import Enrolment, Regrade, RegradeState, Setback, StoredGrace, StoredScore


@dataclass(frozen=True)
class Loss:
    at: datetime
    undone: bool  # a regrade that had raised the score was taken back
    was: Decimal
    points: Decimal  # as it is now
    lost_pass: bool
    fix_until: datetime | None  # may have gone by
    fix_counts_at: datetime | None


def losses_of(db: Session, student: Enrolment) -> dict[str, Loss]:
    """The latest of each assignment, for as long as the score is still lower than it was."""
    rows = db.execute(
        select(Setback, Regrade.state, StoredGrace, StoredScore.points, StoredScore.passed)
        .join(Regrade, Regrade.id == Setback.regrade_id)
        .outerjoin(StoredGrace, _same_cell(StoredGrace) & (StoredGrace.regrade_id == Setback.regrade_id))
        .outerjoin(StoredScore, _same_cell(StoredScore))
        .where(Setback.enrolment_id == student.id)
        .order_by(Setback.at)
    )
    return {
        setback.assignment: Loss(
            setback.at,
            state is RegradeState.UNDONE,
            setback.points,
            points or ZERO,
            setback.passed and not passed,
            grace.until if grace else None,
            grace.stands_for if grace else None,
        )
        for setback, state, grace, points, passed in rows
        if setback.assignment in student.term.rules.assignments
        and ((points or ZERO) < setback.points or (setback.passed and not passed))
    }


def _same_cell(table: type[StoredGrace | StoredScore]) -> ColumnElement[bool]:
    return (table.enrolment_id == Setback.enrolment_id) & (table.assignment == Setback.assignment)
