"""The gradebook as a table to take away."""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cache, partial

from grader.course.rules import Rules
from grader.gradebook.records import Row
from grader.gradebook.sheet import percent
from grader.scoring.points import ZERO, format_points
from grader.scoring.score import Status
from grader.store.models import Enrolment
from grader.tables.writing import Table, Value

WHO = ("Name", "Username", "University id", "E-mail", "Group")

Column = tuple[str, Callable[[Row], Value]]


def who(student: Enrolment) -> list[Value]:
    user = student.user
    return [user.name, user.username, user.university_id, user.email, student.lab_group]


def gradebook_table(rules: Rules, rows: Sequence[Row]) -> Table:
    """Numbers have the digits that the pages show. Where points are summed, they add up to the total."""
    titles, readers = zip(*_columns(rules), strict=True)
    as_shown = cache(lambda value: Decimal(format_points(value)) if isinstance(value, Decimal) else value)
    lines = [who(row.student) + [as_shown(read(row)) for read in readers] for row in rows]
    return Table([*WHO, *titles], lines)


def _columns(rules: Rules) -> Iterator[Column]:
    for slug, policy in rules.assignments.items():
        yield f"{slug} points", partial(_earned, slug, "points")
        if policy.bonus:
            yield f"{slug} bonus", partial(_earned, slug, "bonus")
        yield f"{slug} status", partial(_status, slug)
    for slug, test in rules.tests.items():
        yield test.title, partial(_test, slug)
    if rules.exam:
        yield rules.exam.title, _exam
    for name in rules.weights:
        yield f"{name} %", partial(percent, name)
    yield "Total", lambda row: row.standing.total
    if rules.credit:
        yield rules.credit.title, lambda row: row.standing.credit.label if row.standing.credit else None
    if rules.letters:
        yield "Grade", lambda row: row.standing.letter


def _earned(slug: str, field: str, row: Row) -> Decimal:
    return getattr(row.record.scores.get(slug), field, ZERO)


def _status(slug: str, row: Row) -> str:
    score = row.record.scores.get(slug)
    words = (score.status if score else Status.ABSENT).replace("_", " ")
    if score and score.status == Status.OVERRIDDEN:
        words += ", passed" if score.passed else ", not passed"
    return f"{words}, graded by older checks" if slug in row.older else words


def _test(slug: str, row: Row) -> Value:
    if (mark := row.record.tests.get(slug)) is None:
        return None
    return "excused" if mark.excused else "absent" if mark.points is None else mark.points


def _exam(row: Row) -> Value:
    exam = row.standing.exam
    return exam.points if exam and not exam.pending else None
