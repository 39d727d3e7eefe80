"""A written test's column of marks: how one is typed, saving them, and publishing them."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from grader.accounts.people import lock_enrolments, require_staff
from grader.gradebook.audit import record
from grader.gradebook.marks import Change, MarkKey, Value, change_marks, conflict, load_marks
from grader.gradebook.records import students_of
from grader.notices.marking import tell_of_publication
from grader.refusal import Refusal
from grader.scoring.marks import check_written_mark
from grader.scoring.points import format_points, parse_points
from grader.store.models import Enrolment, Mark, MarkKind, Publication, Term
from grader.text import printable

ABSENT, EXCUSED = "absent", "excused"
_KINDS = MarkKind.TEST, MarkKind.EXCUSED


class Typed(NamedTuple):
    text: str
    seen: int | None  # the version of the entry that the editor had before them


@dataclass(frozen=True)
class Entry:
    """One student's line in the column. An excuse is a mark of its own, and hides any points."""

    marks: Mapping[MarkKind, Mark]

    @property
    def mark(self) -> Mark | None:
        return self.marks.get(MarkKind.EXCUSED) or self.marks.get(MarkKind.TEST)

    @property
    def version(self) -> int | None:
        return max((mark.version for mark in self.marks.values()), default=None)

    @property
    def text(self) -> str:
        if (mark := self.mark) is None:
            return ""
        if mark.points is None:
            return EXCUSED if mark.kind is MarkKind.EXCUSED else ABSENT
        return _points_text(mark.points, mark.replacement)


NOT_ENTERED = Entry({})


def load_entries(
    db: Session, term: Term, test: str, people: Collection[int] | None = None
) -> dict[int, Entry]:
    """By enrolment, of those who have one."""
    marks: dict[int, dict[MarkKind, Mark]] = {}
    for key, mark in load_marks(db, term.id, people, [test]).items():
        marks.setdefault(key.enrolment_id, {})[key.kind] = mark
    return {person: Entry(own) for person, own in marks.items()}


def tidy_mark(term: Term, test: str, typed: str) -> str:
    """The one spelling of a mark, as in Entry.text. Refuses what is no mark for this test."""
    return _read(term, test, typed)[0]


def enter_marks(
    db: Session, term: Term, test: str, typed: Mapping[int, Typed], *, by: Enrolment, reason: str
) -> dict[int, Refusal]:
    """Saves each mark that can be saved, and says why not for the others, by enrolment."""
    lock_enrolments(db, term.id, typed.keys())
    entries = load_entries(db, term, test, typed.keys())
    changes, problems = [], {}
    for person, (text, seen) in typed.items():
        entry = entries.get(person, NOT_ENTERED)
        try:
            text, values = _read(term, test, text)
        except Refusal as refusal:
            problems[person] = refusal
            continue
        if text == entry.text:
            continue
        if seen != entry.version:
            kind = entry.mark.kind if entry.mark else MarkKind.TEST
            problems[person] = conflict(term.rules, MarkKey(person, test, kind), entry.mark)
            continue
        for kind in _KINDS:
            if (mark := entry.marks.get(kind)) or kind in values:
                changes.append(
                    Change(MarkKey(person, test, kind), values.get(kind), mark.version if mark else None)
                )
    change_marks(db, term, changes, by=by, reason=reason)
    return problems


def entered_counts(db: Session, term: Term) -> dict[str, int]:
    """How many students have an entry, by test."""
    counts = select(Mark.item, func.count(Mark.enrolment_id.distinct())).group_by(Mark.item)
    theirs = Mark.enrolment_id.in_(students_of(term.id)) & Mark.item.in_(term.rules.tests)
    return dict(db.execute(counts.where(theirs)).all())


def set_published(db: Session, term: Term, test: str, published: bool, *, by: Enrolment) -> None:
    """Repeating it is harmless."""
    require_staff(by)
    people = lock_enrolments(db, term.id)
    publication = db.get(Publication, (term.id, test))
    if published == bool(publication):
        return
    if publication:
        db.delete(publication)
    else:
        db.add(Publication(term_id=term.id, test=test))
        tell_of_publication(db, term, test, people)
    old, new = ("hidden", "published") if published else ("published", "hidden")
    record(db, by, "publication", item=test, old=old, new=new)


def _read(term: Term, test: str, typed: str) -> tuple[str, dict[MarkKind, Value]]:
    text = typed.strip().lower()
    if not text:
        return "", {}
    if ABSENT.startswith(text):
        return ABSENT, {MarkKind.TEST: Value()}
    if EXCUSED.startswith(text):
        return EXCUSED, {MarkKind.EXCUSED: Value()}
    replacement = text.endswith("r")
    # Spreadsheets pad to 9.5000. Exactly three places stay refused, as 1,000 could be a thousand.
    number = re.sub(r"^(\d+[.,]\d\d)00+$", r"\1", text.removesuffix("r").strip())
    try:
        points = parse_points(number)
    except Refusal:
        raise Refusal(
            f"{printable(typed.strip(), 40)!r} is not a mark; write points with up to two decimal places, "
            f"{ABSENT} or {EXCUSED}"
        ) from None
    check_written_mark(term.rules, test, points)
    return _points_text(points, replacement), {MarkKind.TEST: Value(points, replacement=replacement)}


def _points_text(points: Decimal, replacement: bool) -> str:
    return format_points(points) + (" r" if replacement else "")
