"""What staff enter by hand: marks of every kind, and extensions in bulk."""

from datetime import date, datetime
from typing import Annotated, Literal

from fastapi import Query
from pydantic import Field, StrictBool, StrictInt
from sqlalchemy.orm import Session

from grader.course.moments import last_instant
from grader.course.rules import Rules
from grader.gradebook import marks
from grader.gradebook.extensions import extend, plan_extensions
from grader.gradebook.records import roll
from grader.refusal import Refusal
from grader.scoring.points import parse_points
from grader.store.models import Enrolment, MarkKind
from grader.web.access import Staff
from grader.web.api.conventions import Body, Deadline, Page, Paged, Points, RowId, Shape, api_router
from grader.web.site import Site

router = api_router("Marks and extensions", "/courses/{course}")

# By kind: the fields that a value needs, and those that it may have besides.
_FIELDS: dict[str, tuple[set[str], set[str]]] = {
    "bonus": ({"points", "shown_on"}, set()),
    "override": ({"points", "passed"}, set()),
    "part": ({"points"}, set()),
    "test": ({"points"}, {"replacement"}),
    "extension": ({"until"}, set()),
    "excused": (set(), set()),
}


class Mark(Shape):
    enrolment_id: int
    item: str
    """An assignment or a written test."""
    kind: MarkKind
    part: str
    points: Points | None
    passed: bool | None
    shown_on: date | None
    until: datetime | None
    replacement: bool
    version: int
    """To send as `seen` when changing it."""


class MarkValue(Body):
    points: str | None = None
    """For a bonus, override, part or test. Null for a test means absent."""
    passed: StrictBool | None = None
    """For an override."""
    shown_on: date | None = None
    """For a bonus."""
    until: Deadline | None = None
    """For an extension: a day or a time, in the course's zone unless it has an offset."""
    replacement: StrictBool = False
    """For a test."""


class MarkChange(Body):
    enrolment_id: RowId
    item: str
    kind: Literal["bonus", "override", "part", "test", "extension", "excused"]
    part: str = ""
    """The name of the hand-marked part, if that is the kind."""
    value: MarkValue | None
    """Null removes the mark."""
    seen: RowId | None = None
    """The version that is being replaced; null where there is no mark yet."""


class MarkChanges(Body):
    changes: list[MarkChange] = Field(min_length=1)
    reason: str = ""
    """Needed for an override, an extension or an excuse."""


class Changed(Shape):
    changed: int


class Extensions(Body):
    enrolment_ids: list[RowId] = Field(min_length=1)
    assignments: list[str] = Field(min_length=1)
    days: StrictInt | None = None
    """After each student's usual deadline. Give either this or `until`."""
    until: Deadline | None = None


class ConfirmedExtensions(Extensions):
    seen: str
    """The `digest` of the preview."""
    reason: str


class Move(Shape):
    enrolment_id: int
    assignment: str
    old: datetime
    new: datetime
    past_cutoff: bool
    gain: Points


class ExtensionPlan(Shape):
    moves: Page[Move]
    skipped: int
    """Deadlines that are as late already."""
    digest: str


@router.get("/marks")
def list_marks(
    site: Site,
    me: Staff,
    window: Paged,
    enrolment_id: Annotated[int | None, Query(ge=0, lt=2**31)] = None,
    item: str | None = None,
    kind: MarkKind | None = None,
) -> Page[Mark]:
    """For staff: the marks that hold, extensions among them."""
    with site.database.reading() as db:
        people = None if enrolment_id is None else [enrolment_id]
        found = marks.load_marks(db, me.term_id, people, None if item is None else [item])
    return window.of([found[key] for key in sorted(found) if kind in (None, key.kind)], Mark.model_validate)


@router.post("/marks")
def change_marks(site: Site, me: Staff, body: MarkChanges) -> Changed:
    """For staff: makes all of the changes or none. A mark that has changed since `seen` is a conflict."""
    changes = [_change(me.term.rules, one) for one in body.changes]
    with site.database.writing() as db:
        return Changed(changed=marks.change_marks(db, me.term, changes, by=me, reason=body.reason))


@router.post("/extensions/preview")
def preview_extensions(site: Site, me: Staff, body: Extensions, window: Paged) -> ExtensionPlan:
    """For staff: which deadlines would move, and what each score would gain. Nothing changes."""
    with site.database.reading() as db:
        plan = plan_extensions(db, me.term, *_choice(db, me, body))
    moves = window.of(
        plan.moves,
        lambda one: Move.model_validate(vars(one) | {"enrolment_id": one.student.id, "assignment": one.slug}),
    )
    return ExtensionPlan(moves=moves, skipped=plan.skipped, digest=plan.digest)


@router.post("/extensions")
def grant_extensions(site: Site, me: Staff, body: ConfirmedExtensions) -> Changed:
    """For staff: moves the deadlines as previewed, or none of them."""
    with site.database.writing() as db:
        choice = _choice(db, me, body)
        return Changed(changed=extend(db, me.term, *choice, seen=body.seen, by=me, reason=body.reason))


def _change(rules: Rules, one: MarkChange) -> marks.Change:
    if one.part and one.kind != "part":
        raise Refusal(f"A mark of the kind {one.kind} has no part; leave that out.")
    key = marks.MarkKey(one.enrolment_id, one.item, MarkKind(one.kind), one.part)
    if (value := one.value) is None:
        return marks.Change(key, None, one.seen)
    needed, optional = _FIELDS[one.kind]
    if not needed <= value.model_fields_set <= needed | optional:
        raise Refusal(f"A value of the kind {one.kind} takes {' and '.join(sorted(needed)) or 'no fields'}.")
    points = None if value.points is None else parse_points(value.points)
    until = last_instant(value.until, rules.zone) if value.until else None
    return marks.Change(
        key, marks.Value(points, value.passed, value.shown_on, until, value.replacement), one.seen
    )


def _choice(db: Session, me: Enrolment, body: Extensions) -> tuple[list[Enrolment], list[str], date | int]:
    if (body.days is None) == (body.until is None):
        raise Refusal("Give either `days` or `until`.")
    students = roll(db, me.term_id)
    if strangers := set(body.enrolment_ids) - students.keys():
        raise Refusal(f"No student of {me.term.slug} has the enrolment_id {min(strangers)}.")
    chosen = [students[one] for one in sorted(set(body.enrolment_ids))]
    return chosen, list(dict.fromkeys(body.assignments)), body.until or body.days or 0
