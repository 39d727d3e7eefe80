"""Loads a course's folder: course.toml, and the assignment.toml of each assignment that it lists."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from grader.course.assignment import Assignment, AssignmentFile
from grader.course.policy import Policy
from grader.course.rules import CourseWide, Rules, Slug
from grader.course.tables import Table, read_table, suggestion, validated
from grader.refusal import Refusal

COURSE_FILE = "course.toml"
ASSIGNMENT_FILE = "assignment.toml"


def _distribution(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]*", name):
        raise ValueError(f"{name!r} is not a package's name; write it as for pip install, with no version")
    return name


class CourseFile(CourseWide):
    packages: tuple[Annotated[str, AfterValidator(_distribution)], ...] = ("numpy", "scipy", "matplotlib")
    defaults: Policy = Field(default_factory=Policy)
    assignments: dict[Slug, Policy] = Field(default_factory=dict)


@dataclass(frozen=True)
class Course:
    folder: Path  # ROOT/assignments/<name>
    assignments: dict[str, Assignment]  # by slug, in course order
    rules: Rules

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def root(self) -> Path:
        return self.folder.parents[1]


def load_course(folder: Path) -> Course:
    """A folder that course.toml does not list is a draft: it can be checked, but is no part of the course."""
    file = folder / COURSE_FILE
    written = read_table(CourseFile, file)
    for slug in written.assignments:
        if not (folder / slug / ASSIGNMENT_FILE).is_file():
            unlisted = [name for name in assignment_folders(folder) if name not in written.assignments]
            fix = suggestion(slug, unlisted) if unlisted else "create it, or remove this table"
            raise Refusal(f"{file}: assignments.{slug}: there is no {slug}/{ASSIGNMENT_FILE}; {fix}")
    assignments = {slug: _assignment(folder / slug, written) for slug in written.assignments}
    policies = {
        slug: _with_defaults(policy, written.defaults) | {"title": assignments[slug].title}
        for slug, policy in written.assignments.items()
    }
    course_wide = {key: getattr(written, key) for key in CourseWide.model_fields}
    return Course(folder, assignments, validated(Rules, course_wide | {"assignments": policies}, file))


def load_assignment(folder: Path) -> Assignment:
    """Reads no other assignment's files, so one that is broken does not stop the rest."""
    return _assignment(folder, read_table(CourseFile, folder.parent / COURSE_FILE))


def assignment_folders(course_folder: Path) -> list[str]:
    return sorted(file.parent.name for file in course_folder.glob(f"*/{ASSIGNMENT_FILE}"))


def _assignment(folder: Path, course: CourseFile) -> Assignment:
    written = read_table(AssignmentFile, folder / ASSIGNMENT_FILE)
    return Assignment(**dict(written), folder=folder, packages=course.packages)


def _with_defaults(policy: Policy, defaults: Policy) -> dict[str, Any]:
    own, inherited = _written(policy), _written(defaults)
    if "due" in own or "due_after_days" in own:
        inherited |= {"due": None, "due_after_days": None}
    return inherited | own | {"groups": defaults.groups | policy.groups}


def _written(table: Table) -> dict[str, Any]:
    return {key: getattr(table, key) for key in table.model_fields_set}
