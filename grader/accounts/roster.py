"""Reads a roster, and brings a term into line with it. Nobody is dropped unless that is asked for."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from grader.accounts.changes import Step, apply_steps, lock_people, plan_steps
from grader.accounts.details import Details
from grader.accounts.people import people_in
from grader.accounts.tokens import hashed
from grader.gradebook.marks import Conflict
from grader.refusal import Refusal
from grader.store.models import Enrolment, Role, Term
from grader.tables.reading import Column, Row, read_columns

USERNAME = Column("username", ["username", "login", "uživatelské jméno"])
_OPTIONAL = {
    "name": ["full name", "student name", "celé jméno", "jméno a příjmení", "name", "jméno"],
    "first": ["first name", "given name", "křestní jméno"],
    "last": ["last name", "surname", "family name", "příjmení"],
    "email": ["e-mail", "e-mail address", "mail"],
    "university_id": ["university id", "student id", "student number", "personal number", "osobní číslo"],
    "lab_group": ["lab group", "group", "section", "paralelka", "skupina"],
}
_COLUMNS = [USERNAME, *(Column(key, names, required=False) for key, names in _OPTIONAL.items())]
_NOTHING = {"", "-", "n/a", "#n/a", "null"}  # how exports spell an empty cell
_FOOTERS = {"total", "totals", "celkem"}


@dataclass(frozen=True)
class Roster:
    people: list[Details]
    headings: list[str]  # of the columns that were read


@dataclass(frozen=True)
class Plan:
    steps: list[Step]  # one for each person in the roster
    missing: list[Enrolment]  # students who are not in it; staff never count as missing

    @property
    def changes(self) -> list[Step]:
        """Newcomers last: they need the least attention."""
        return sorted((step for step in self.steps if step.new), key=lambda step: step.kind == "new")

    @property
    def warnings(self) -> list[str]:
        holders = {
            one.user.university_id: one.user.username for one in self.missing if one.user.university_id
        }
        renamed = [
            f"{step.username} has the university id of {holder}, who is not in the file. If they are one "
            f"person, keep the username {holder}: work does not move between accounts."
            for step in self.steps
            if (holder := holders.get(step.new.get("university_id", "")))
        ]
        return renamed + [step.warning for step in self.steps if step.withheld]

    @property
    def summary(self) -> str:
        counts = Counter(step.kind for step in self.steps)
        return ", ".join(f"{counts[kind]} {kind}" for kind in ("new", "changed", "re-admitted", "the same"))

    @property
    def digest(self) -> str:
        changes = [(step.username, step.old, step.new) for step in self.changes]
        return hashed(repr((changes, [one.id for one in self.missing])))


def read_roster(data: bytes, timezone: str) -> Roster:
    """An empty cell changes nothing, and a row that is repeated exactly counts once."""
    table = read_columns(data, _COLUMNS, timezone)
    by_username: dict[str, tuple[int, Details]] = {}
    by_id: dict[str, tuple[int, str]] = {}

    def parse(row: Row) -> None:
        if not row.cells["username"]:
            raise Refusal("The username is empty")
        cells = {key: cell for key, cell in row.cells.items() if cell.lower() not in _NOTHING}
        email = cells.get("email")
        if row.cells["username"].lower().rstrip(":") in _FOOTERS and not (email or _name(cells)):
            return
        university_id, lab_group = _code(cells.get("university_id")), _code(cells.get("lab_group"))
        person = Details(row.cells["username"], _name(cells), email, university_id, lab_group).checked()
        line, earlier = by_username.setdefault(person.username, (row.line, person))
        if earlier != person:
            raise Refusal(f"{person.username} is also on line {line}, with other details; keep one row")
        if person.university_id:
            line, owner = by_id.setdefault(person.university_id, (row.line, person.username))
            if owner != person.username:
                raise Refusal(f"The university id {person.university_id} is also {owner}'s, on line {line}")

    table.parsed(parse)
    return Roster([person for _, person in by_username.values()], list(table.names.values()))


def plan_roster(db: Session, term: Term, people: Sequence[Details], *, by: Enrolment | None) -> Plan:
    listed = {one.username for one in people}
    missing = [one for one in people_in(db, term.id, Role.STUDENT) if one.user.username not in listed]
    return Plan(plan_steps(db, term, people, by=by), missing)


def import_roster(
    db: Session,
    term: Term,
    people: Sequence[Details],
    *,
    drop: Collection[int],
    seen: str,
    by: Enrolment | None,
    source: str,
) -> None:
    """Applies exactly the plan whose digest is `seen`, and drops those of its missing who are in `drop`."""
    lock_people(db, term, by)
    plan = plan_roster(db, term, people, by=by)
    leaving = [Details(one.user.username, role=Role.DROPPED) for one in plan.missing if one.id in drop]
    if plan.digest != seen and (plan.changes or leaving):
        raise Conflict("Nothing was imported: the course's people changed after the preview. Check it again.")
    steps = plan.steps + (plan_steps(db, term, leaving, by=by) if leaving else [])
    apply_steps(db, term, steps, by=by, reason=f"Imported from {source}")


def _code(cell: str | None) -> str | None:
    """A program that took the column for numbers writes 101 as 101.0, which would be another group."""
    return cell and re.sub(r"^(\d+)[.,]0$", r"\1", unicodedata.normalize("NFKC", cell))


def _name(cells: Mapping[str, str]) -> str | None:
    """Beside a column of surnames, "name" may be the first name or the whole."""
    name, first, last = (cells.get(key, "") for key in ("name", "first", "last"))
    if name and (not last or (name != last and f" {last} " in f" {name.replace(',', ' ')} ")):
        return name
    return f"{first or name} {last}".strip() or None
