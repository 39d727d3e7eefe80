"""Brings a running term up to date with its course's edited files. A moved deadline needs no regrade."""

import hashlib
import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sqlalchemy.orm import Session

from grader.accounts.people import lock_enrolments
from grader.course.course import COURSE_FILE, load_course
from grader.course.rules import Rules
from grader.gradebook.bulk import collector_paused
from grader.gradebook.records import class_rows, students_of
from grader.refusal import Refusal
from grader.regrade.differences import Difference, by_username, users_of
from grader.regrade.selection import older_results
from grader.scores import Cell, Scored, load_facts, load_scores, rescore, score_all
from grader.scoring.points import format_points
from grader.scoring.score import Score
from grader.scoring.standing import Standing, Standings
from grader.store.columns import now
from grader.store.models import AuditRecord, Term, User
from grader.terms import course_folder, declare_current, packages_of, require_folder, suite_of
from sandbox.errors import SandboxError


class RuleChange(NamedTuple):
    key: str  # as in course.toml, with the defaults filled in
    old: str
    new: str


class StandingChange(NamedTuple):
    student: User
    old: str
    new: str


@dataclass(frozen=True)
class Edits:
    """The course as its files have it, beside the term as it runs."""

    running: Term
    edited: Term  # in no session
    fingerprints: dict[str, str]

    @property
    def rules(self) -> list[RuleChange]:
        old, new = _settings(self.running), _settings(self.edited)
        changes = list(_changes("", old, new))
        for table in ("assignments", "tests"):
            orders = [
                [slug for slug in one[table] if slug in other[table]]
                for one, other in ((old, new), (new, old))
            ]
            if orders[0] != orders[1]:
                changes.append(RuleChange(f"order of {table}", *map(", ".join, orders)))
        return changes

    @property
    def rescored(self) -> list[str]:
        """The assignments in which a score or its explanation may change."""
        old, new = self.running.rules, self.edited.rules
        return [slug for slug in old.assignments | new.assignments if _basis(old, slug) != _basis(new, slug)]

    @property
    def version(self) -> str:
        """Differs if the files or the running rules do, so that only what was previewed is applied."""
        both = [(term.rules_json, term.packages) for term in (self.running, self.edited)]
        return hashlib.sha256(ascii(both).encode()).hexdigest()[:20]


@dataclass(frozen=True)
class Effects:
    scores: list[Difference]
    standings: list[StandingChange]  # totals, credit and letters
    older: dict[str, int]  # uploads that older checks graded, by assignment


def read_edits(term: Term) -> Edits:
    """Refuses, naming the file, unless the rules and every assignment's checks load. Hold no transaction."""
    require_folder(term)
    folder = course_folder(term)
    course = load_course(folder)
    if course.rules.term != term.rules.term:
        raise Refusal(
            f"{folder / COURSE_FILE} is now for the term {course.rules.term!r}, not {term.rules.term!r}. "
            "Put `term` back, or start that term with `grader next-term`."
        )
    edited = Term(id=term.id, slug=term.slug, course=term.course, root=term.root, seed=term.seed)
    edited.rules_json, edited.packages = course.rules.model_dump_json(), packages_of(course)
    fingerprints = {}
    for slug in course.assignments:
        try:
            suite = suite_of(edited, slug)
            suite.mistakes  # noqa: B018 (they load on first use)
            fingerprints[slug] = suite.fingerprint(term.seed)
        except SandboxError as error:
            raise Refusal(f"{folder / COURSE_FILE}: {error}") from None
    return Edits(term, edited, fingerprints)


@collector_paused()
def preview_edits(db: Session, edits: Edits) -> Effects:
    """Changes nothing."""
    older = older_results(db, edits.edited, edits.fingerprints)
    if not edits.rules:
        return Effects([], [], older)
    term, rules, slugs = edits.running, edits.edited.rules, edits.rescored
    rows, scores = class_rows(db, term), score_all(rules, load_facts(db, term.id, None, slugs))
    standings, changes = Standings(rules, now(), for_staff=True), []
    for row in rows:
        own = {slug: one for slug in slugs if (one := scores.get((row.student.id, slug)))}
        standing = standings.of(replace(row.record, scores={**row.record.scores, **own}))
        if (was := _in_words(row.standing)) != (will_be := _in_words(standing)):
            changes.append(StandingChange(row.student.user, was, will_be))
    stored = load_scores(db, term.id, None, slugs)
    return Effects(_differences(db, term.id, slugs, stored, scores), changes, older)


@collector_paused()
def apply_edits(db: Session, edits: Edits, seen: str, by_id: int | None = None) -> list[Difference]:
    """`seen` is the version that was previewed. The rules and all scores change in one transaction."""
    lock_enrolments(db, edits.running.id)
    term = db.get_one(Term, edits.running.id, with_for_update={"key_share": True}, populate_existing=True)
    edits = replace(edits, running=term)
    if seen != edits.version:
        raise Refusal("The files or the rules have changed since that preview, so nothing was applied.")
    rules, slugs = edits.rules, edits.rescored
    stored = load_scores(db, term.id, None, slugs)
    term.rules_json, term.packages = edits.edited.rules_json, edits.edited.packages
    db.flush()
    for slug, fingerprint in sorted(edits.fingerprints.items()):
        declare_current(db, term.id, slug, fingerprint)
    differences = _differences(db, term.id, slugs, stored, rescore(db, term.id, None, slugs))
    shared = {"term_id": term.id, "actor_id": by_id, "action": "rules"}
    for one in differences:
        cell = {"enrolment_id": one.cell[0], "item": one.cell[1]}
        db.add(AuditRecord(old=one.old, new=one.new, reason=f"An edit of {COURSE_FILE}", **cell, **shared))
    db.add_all(AuditRecord(old=old, new=new, reason=key, **shared) for key, old, new in rules)
    return differences


def _differences(
    db: Session,
    term_id: int,
    slugs: Collection[str],
    stored: Mapping[int, Mapping[str, Scored]],
    scores: Mapping[Cell, Score],
) -> list[Difference]:
    """Of students only, by username."""
    changed = {}
    for person in db.scalars(students_of(term_id)):
        for slug in slugs:
            before, after = stored.get(person, {}).get(slug), scores.get((person, slug))
            if (before and (before.total, before.status)) != (after and (after.total, after.status)):
                changed[person, slug] = before, after
    users = users_of(db, term_id)
    return [Difference(users[cell[0]], cell, *changed[cell]) for cell in by_username(changed, users)]


def _basis(rules: Rules, slug: str) -> object:
    """The rules without the other assignments, on which no score depends."""
    policy = rules.assignments.get(slug)
    return policy and policy.model_dump_json(), rules.model_dump_json(exclude={"assignments"})


def _settings(term: Term) -> dict[str, Any]:
    return term.rules.model_dump(exclude_none=True) | {"packages": term.packages}


def _changes(key: str, old: object, new: object) -> Iterator[RuleChange]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            yield from _changes(f"{key}.{name}" if key else name, old.get(name), new.get(name))
    elif old != new:
        yield RuleChange(key, _as_written(old), _as_written(new))


def _as_written(value: object) -> str:
    match value:
        case None:
            return "none"
        case bool():
            return json.dumps(value)
        case dict():
            return (
                "{ "
                + ", ".join(
                    f"{key} = {_as_written(item)}" for key, item in value.items() if item not in ({}, ())
                )
                + " }"
            )
        case list() | tuple():
            return "[" + ", ".join(map(_as_written, value)) + "]"
    return str(value)


def _in_words(standing: Standing) -> str:
    parts = (
        format_points(standing.total),
        standing.credit.label.lower() if standing.credit else None,
        standing.letter,
        "flagged" if standing.grade_flagged else None,
    )
    return ", ".join(filter(None, parts))
