"""Works out which assignment some files are for. Where that is in doubt it asks, and never guesses."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from grader.client.answers import Assignment, Course
from grader.client.connection import Connection
from grader.intake.names import listing, resembles
from grader.refusal import Refusal

_ARCHIVES = (".zip", ".tar.gz", ".tgz", ".tar")


class Target(NamedTuple):
    course: Course
    assignment: Assignment

    def __str__(self) -> str:
        return f"{self.course.slug}/{self.assignment.slug}"


def course_path(course: Course) -> str:
    return f"/courses/{quote(course.slug, safe='')}"


def assignments_in(connection: Connection, course: Course) -> list[Assignment]:
    return list(connection.all_of(f"{course_path(course)}/assignments", Assignment))


def all_targets(connection: Connection) -> list[Target]:
    courses = connection.all_of("/courses", Course)
    return [Target(course, one) for course in courses for one in assignments_in(connection, course)]


def choose_target(targets: Sequence[Target], paths: Sequence[Path], named: str | None) -> Target:
    if not targets:
        raise Refusal("None of your courses has released an assignment yet.")
    found = [one for one in targets if (_is_named(one, named) if named else _fits(one, paths))]
    if len({(one.course.name, one.assignment.slug) for one in found}) == 1:  # terms of a repeated course
        found = [one for one in found if one.assignment.offer.accepted] or found[:1]
    if len(found) == 1:
        return found[0]
    if found:
        doubt = "More than one assignment fits"
    else:
        doubt = f"You have no assignment {named!r}" if named else "The files' names fit no assignment"
    choices = listing([str(one) for one in found or targets], most=20)
    raise Refusal(f"{doubt}. Give --assignment one of {choices}.")


def _is_named(target: Target, named: str) -> bool:
    slug = target.assignment.slug
    return named in (slug, f"{target.course.name}/{slug}", str(target))


def _fits(target: Target, paths: Sequence[Path]) -> bool:
    names = [path.absolute().name.lower() for path in paths]
    for ending in _ARCHIVES:
        names = [name.removesuffix(ending) for name in names]
    wanted = [*target.assignment.modules, target.assignment.slug]
    return any(resembles(name, one) for name in names for one in wanted)
