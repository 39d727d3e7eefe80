"""A written test's marks from a spreadsheet: first a preview, then all of them or none."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from grader.accounts.people import people_in, plain_username
from grader.gradebook.marks import Conflict
from grader.gradebook.written import NOT_ENTERED, Entry, Typed, enter_marks, load_entries, tidy_mark
from grader.refusal import Refusal
from grader.store.models import Enrolment, Role, Term
from grader.tables.reading import Column, Row, read_columns
from grader.text import printable

_BY_ID = "university id"
_STUDENT = Column("student", ("username", "login", _BY_ID))
_MARK_NAMES = "points", "mark", "score", "body"


@dataclass(frozen=True)
class Incoming:
    student: Enrolment
    old: Entry
    new: str


@dataclass(frozen=True)
class Preview:
    changes: Sequence[Incoming]  # those that replace a mark come first
    unchanged: int
    left_out: int  # students for whom the file has no mark


def read_marks(
    term: Term, test: str, students: Sequence[Enrolment], data: bytes
) -> tuple[str, dict[int, str]]:
    """The name of the column that was read, and its marks by enrolment. An empty cell is no mark."""
    columns = [_STUDENT, Column("mark", (test, term.rules.tests[test].title, *_MARK_NAMES))]
    table = read_columns(data, columns, term.rules.timezone)
    known_by = table.names["student"]

    def plain(name: str) -> str:
        """A spreadsheet drops the leading zeros of an id."""
        return plain_username(name).lstrip("0" if known_by == _BY_ID else "")

    named = defaultdict(list)
    for student in students:
        named[
            plain((student.user.university_id or "") if known_by == _BY_ID else student.user.username)
        ].append(student.id)
    lines: dict[int, int] = {}

    def parse(row: Row) -> tuple[int, str]:
        name = row.cells["student"]
        if not plain(name):
            raise Refusal(f"The mark has no {known_by} beside it; fill it in or remove the row")
        if len(found := named.get(plain(name), [])) != 1:
            who = "Several students have" if found else "No student of this course has"
            raise Refusal(f"{who} the {known_by} {printable(name, 60)!r}; correct or remove the row")
        if (first := lines.setdefault(found[0], row.line)) != row.line:
            raise Refusal(f"{printable(name, 60)!r} is on line {first} too; keep one of the rows")
        return found[0], tidy_mark(term, test, row.cells["mark"])

    return table.names["mark"], {person: text for person, text in table.parsed(parse) if text}


def preview_marks(db: Session, term: Term, test: str, marks: Mapping[int, str]) -> Preview:
    students, entries = people_in(db, term.id, Role.STUDENT), load_entries(db, term, test)
    given = [
        Incoming(one, entries.get(one.id, NOT_ENTERED), marks[one.id]) for one in students if one.id in marks
    ]
    changes = sorted((one for one in given if one.new != one.old.text), key=lambda one: not one.old.text)
    return Preview(changes, len(given) - len(changes), len(students) - len(given))


def import_marks(
    db: Session, term: Term, test: str, marks: Mapping[int, Typed], *, by: Enrolment, reason: str
) -> None:
    """Raises if any mark cannot be saved, which rolls the caller's transaction back."""
    for problem in enter_marks(db, term, test, marks, by=by, reason=reason).values():
        if isinstance(problem, Conflict):
            raise Conflict(
                "Nothing was imported: a colleague changed a mark after the preview. Check this new one."
            )
        raise problem
