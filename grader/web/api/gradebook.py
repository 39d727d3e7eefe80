"""Scores, totals and credit: one's own, or the class's."""

from grader.gradebook import records
from grader.web.access import Member, Staff
from grader.web.api.conventions import Page, Paged, Points, Shape, api_router
from grader.web.api.courses import Person, Score
from grader.web.site import Site

router = api_router("Gradebook", "/courses/{course}")


class Student(Person):
    university_id: str | None


class WrittenTest(Shape):
    points: Points | None
    """Null if absent or excused."""
    excused: bool
    published: bool


class Credit(Shape):
    eligible: bool
    granted: bool
    reasons: list[str]
    """What is missing."""


class Row(Shape):
    enrolment_id: int
    student: Student
    group: str | None
    scores: dict[str, Score]
    """By assignment; there is none where there is nothing to score."""
    tests: dict[str, WrittenTest]
    total: Points
    maximum: Points
    credit: Credit | None
    """Null where the course has no such thing."""
    letter: str | None


@router.get("/standing")
def get_standing(site: Site, me: Member) -> Row:
    """The caller's own row, without unpublished marks."""
    with site.database.reading() as db:
        return _row(records.row_of(db, me.term, me, for_staff=False))


@router.get("/gradebook")
def get_gradebook(site: Site, me: Staff, window: Paged) -> Page[Row]:
    """For staff: every student, by username."""
    with site.database.reading() as db:
        people = list(records.places(db, me.term_id))
        rows = records.rows_of(db, me.term, people[window.offset :][: window.limit])
    by_person = {row.student.id: row for row in rows}
    return window.of(people, lambda person: _row(by_person[person]))


def _row(row: records.Row) -> Row:
    return Row.model_validate(
        {
            "enrolment_id": row.student.id,
            "student": row.student.user,
            "group": row.student.lab_group,
            "scores": row.record.scores,
            "tests": row.record.tests,
        }
        | {name: getattr(row.standing, name) for name in ("total", "maximum", "credit", "letter")}
    )
