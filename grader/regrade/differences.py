"""A score before and after some change, as previews list it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.scores import Cell, Scored
from grader.scoring.points import format_points
from grader.scoring.score import Score
from grader.store.models import Enrolment, User


@dataclass(frozen=True)
class Difference:
    student: User
    cell: Cell
    before: Score | Scored | None  # None where the assignment is no part of the course
    after: Score | None

    @property
    def old(self) -> str:
        return worth(self.before)

    @property
    def new(self) -> str:
        return worth(self.after)


def worth(score: Score | Scored | None) -> str:
    return f"{format_points(score.total)} ({score.status.label.lower()})" if score else "not in the course"


def differs(before: Score | Scored, after: Score) -> bool:
    return (before.total, before.passed) != (after.total, after.passed)


def falls(before: Score | Scored, after: Score) -> bool:
    return after.total < before.total or after.passed < before.passed


def users_of(db: Session, term_id: int) -> dict[int, User]:
    """By enrolment."""
    people = select(Enrolment.id, User).join(Enrolment.user).where(Enrolment.term_id == term_id)
    return dict(db.execute(people).all())


def by_username(cells: Iterable[Cell], users: Mapping[int, User]) -> list[Cell]:
    return sorted(cells, key=lambda cell: (users[cell[0]].username, cell[1]))
