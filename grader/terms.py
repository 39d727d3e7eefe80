"""Opens a term of a course, and finds its files: rules are in the database, checks in the course folder."""

import secrets
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import msgspec
from sqlalchemy import bindparam, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from grader.course.assignment import Assignment, AssignmentFile
from grader.course.catalog import bundled_root
from grader.course.course import ASSIGNMENT_FILE, Course
from grader.course.tables import read_table, suggestion
from grader.intake.upload import Wanted
from grader.jobs.queue import retry_assignment
from grader.judge.suite import Suite, load_suite
from grader.refusal import Refusal
from grader.store.frozen import Frozen, require_unfrozen
from grader.store.models import CurrentChecks, Term

_fingerprints = select(CurrentChecks.assignment, CurrentChecks.fingerprint).where(
    CurrentChecks.term_id == bindparam("term")
)


@dataclass(frozen=True)
class Kept:
    """What a frozen term keeps of an assignment's files, so that its pages need no folder."""

    statement: str
    wanted: Wanted


def open_term(db: Session, course: Course) -> Term:
    slug = f"{course.name}-{course.rules.term}"
    if db.scalar(select(Term.id).where(Term.slug == slug)):
        raise Refusal(
            f"{slug} is already open. Give the new term another name; `grader next-term` starts one."
        )
    term = Term(
        slug=slug,
        course=course.name,
        root=None if course.root == bundled_root() else str(course.root),
        rules_json=course.rules.model_dump_json(),
        packages=packages_of(course),
        seed=secrets.randbits(63),
    )
    db.add(term)
    db.flush()
    return term


def packages_of(course: Course) -> list[str]:
    return sorted({name for each in course.assignments.values() for name in each.packages})


def all_terms(db: Session) -> list[Term]:
    """Newest first."""
    return list(db.scalars(select(Term).order_by(Term.id.desc())))


def find_term(db: Session, name: str) -> Term:
    """By its slug, or by its course's name for the newest term of that course."""
    terms = all_terms(db)
    for term in terms:
        if name in (term.slug, term.course):
            return term
    if not terms:
        raise Refusal("No course is open in this database. Check GRADER_DATA_DIR, or run `grader open`.")
    raise Refusal(f"No open course is named {name!r}; {suggestion(name, [term.course for term in terms])}")


def require_assignment(term: Term, slug: str) -> None:
    if slug not in term.rules.assignments:
        raise Refusal(f"{term.slug} has no assignment {slug!r}; {suggestion(slug, term.rules.assignments)}")


def course_folder(term: Term) -> Path:
    return (Path(term.root) if term.root else bundled_root()) / "assignments" / term.course


def require_folder(term: Term) -> None:
    if term.kept_json:
        state = "is frozen" if term.frozen_at else "has handed its files to a later term"
        raise Frozen(f"{term.slug} {state}, so it takes no upload, regrade or edited file.")


def wanted_of(term: Term, slug: str) -> Wanted:
    """What the assignment looks for in an upload."""
    kept = _kept(term.kept_json).get(slug)
    return kept.wanted if kept else suite_of(term, slug).wanted


@lru_cache(maxsize=16)
def _kept(kept_json: str | None) -> dict[str, Kept]:
    return msgspec.json.decode(kept_json or "{}", type=dict[str, Kept])


def statement_of(term: Term, slug: str) -> str:
    """Markdown; empty if there is none."""
    if kept := _kept(term.kept_json).get(slug):
        return kept.statement
    try:
        return (course_folder(term) / slug / "statement.md").read_text("utf-8-sig", "replace")
    except OSError:
        return ""


def suite_of(term: Term, slug: str) -> Suite:
    """The checks as they are on this machine now. A Refusal names paths, so it is for staff alone."""
    require_folder(term)
    file = course_folder(term) / slug / ASSIGNMENT_FILE
    try:
        changed = file.stat().st_mtime_ns
    except OSError as error:
        raise Refusal(f"{file} cannot be read: {error.strerror}.") from None
    return load_suite(_assignment(file, tuple(term.packages), changed))


@lru_cache(maxsize=256)
def _assignment(file: Path, packages: tuple[str, ...], _changed: int) -> Assignment:
    return Assignment(**dict(read_table(AssignmentFile, file)), folder=file.parent, packages=packages)


def current_fingerprints(db: Session, term_id: int) -> dict[str, str]:
    return dict(db.execute(_fingerprints, {"term": term_id}).all())


def declare_current(db: Session, term_id: int, slug: str, fingerprint: str) -> None:
    """From now on, only workers whose checks have this fingerprint may grade the assignment.

    Uploads on which the earlier checks broke down are graded again.
    """
    if current_fingerprints(db, term_id).get(slug) == fingerprint:
        return
    require_unfrozen(db, term_id)
    insert = sqlite.insert if db.get_bind().dialect.name == "sqlite" else postgresql.insert
    db.execute(
        insert(CurrentChecks)
        .values(term_id=term_id, assignment=slug, fingerprint=fingerprint)
        .on_conflict_do_update(index_elements=["term_id", "assignment"], set_={"fingerprint": fingerprint})
    )
    retry_assignment(db, term_id, slug)
