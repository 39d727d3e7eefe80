"""Starts a course's next term: the same weekdays, a new seed, the same staff and no students."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import tomlkit
from sqlalchemy.orm import Session

from grader.accounts.people import people_in
from grader.closing.freezing import freeze, read_files
from grader.course.course import COURSE_FILE, load_course
from grader.course.moments import days_later, first_instant, parse_moment
from grader.course.rules import Rules
from grader.course.tables import validated
from grader.refusal import Refusal
from grader.store.database import Database
from grader.store.models import AuditRecord, Enrolment, Role, Term
from grader.terms import course_folder, find_term, open_term

MAX_WEEKS = 520
_DATE_KEYS = {"release", "due", "cutoff", "bonus_until", "date"}


@dataclass(frozen=True)
class NextTerm:
    old: Term
    rules: Rules
    weeks: int
    text: str  # of the new course.toml


def plan_next_term(term: Term, name: str, start: date | None) -> NextTerm:
    """Dates move by whole weeks, so that the first comes nearest to `start`; by 52 without one."""
    file = course_folder(term) / COURSE_FILE
    rules = load_course(file.parent).rules
    if rules.term != term.rules.term:
        raise Refusal(f"{file} is now for the term {rules.term!r}; put {term.rules.term!r} back first.")
    first = first_day(rules)
    weeks = round((start - first).days / 7) if start and first else 52
    if not 0 < weeks <= MAX_WEEKS:
        raise Refusal(f"{term.slug} began on {first}; give a start from a week to ten years after that.")
    moved = validated(Rules, rules.shifted(7 * weeks).model_dump() | {"term": name}, file)
    document = tomlkit.parse(file.read_bytes().decode("utf-8-sig"))
    document["term"] = moved.term
    _shift(document, 7 * weeks, rules)
    return NextTerm(term, moved, weeks, document.as_string())


def first_day(rules: Rules) -> date | None:
    moments = [one.release or one.due or one.cutoff for one in rules.assignments.values()]
    moments += [test.date for test in rules.tests.values()]
    instants = [first_instant(moment, rules.zone) for moment in moments if moment]
    return min(instants).astimezone(rules.zone).date() if instants else None


def start_next_term(database: Database, plan: NextTerm, copy_to: Path | None = None) -> Term:
    """Freezes the old term, rewrites course.toml and opens the new one: all of that, or none.

    With `copy_to`, the course's files are copied there, and only the copy is rewritten.
    """
    old, files = plan.old, read_files(plan.old)
    try:
        with _rewriting(old, copy_to) as file, database.writing() as db:
            if (newest := find_term(db, old.course)).id != old.id:
                raise Refusal(f"{old.slug} has already been followed by {newest.slug}.")
            if not newest.frozen_at:
                freeze(db, old, files)
            file.write_bytes(plan.text.encode())
            term = open_term(db, load_course(file.parent))
            _carry_staff_over(db, old, term)
    except OSError as error:
        raise Refusal(f"{error.filename}: {error.strerror}. Give --into a new, writable folder.") from None
    return term


def _shift(table: Any, days: int, rules: Rules) -> None:
    """In place, which keeps comments and layout. A date may be written in quotes."""
    for key, value in list(table.items()):
        if isinstance(value, dict):
            _shift(value, days, rules)
        elif key in _DATE_KEYS and isinstance(value, date | str):
            try:
                later = days_later(parse_moment(tomlkit.item(value).unwrap()), days, rules.zone)
            except ValueError:  # a part, weight or letter that happens to have such a name
                continue
            table[key] = later.isoformat() if isinstance(value, str) else later


@contextmanager
def _rewriting(term: Term, copy_to: Path | None) -> Iterator[Path]:
    """Yields the course.toml to write, and takes everything back if the block fails."""
    file = course_folder(term) / COURSE_FILE
    original = file.read_bytes()
    if copy_to:
        copy_to.mkdir(parents=True)
    try:
        if copy_to:
            for half in ("assignments", "reference"):
                shutil.copytree(file.parents[2] / half / term.course, copy_to / half / term.course)
        yield copy_to.resolve() / "assignments" / term.course / COURSE_FILE if copy_to else file
    except BaseException:
        if copy_to:
            shutil.rmtree(copy_to)
        elif file.read_bytes() != original:
            file.write_bytes(original)
        raise


def _carry_staff_over(db: Session, old: Term, new: Term) -> None:
    for one in people_in(db, old.id, Role.TA, Role.TEACHER):
        db.add(Enrolment(term_id=new.id, user_id=one.user_id, role=one.role))
    db.add(AuditRecord(term_id=new.id, action="term", new="open", reason=f"With the staff of {old.slug}"))
