"""Finds courses and assignments by name or by path."""

import os
from pathlib import Path

from grader.course.assignment import Assignment
from grader.course.course import (
    ASSIGNMENT_FILE,
    COURSE_FILE,
    Course,
    assignment_folders,
    load_assignment,
    load_course,
)
from grader.course.tables import suggestion
from grader.refusal import Refusal


def bundled_root() -> Path:
    package = Path(__file__).resolve().parents[1]
    return package / "bundled" if (package / "bundled").is_dir() else package.parent


def course_names(root: Path) -> list[str]:
    return sorted(file.parent.name for file in root.glob(f"assignments/*/{COURSE_FILE}"))


def list_courses(root: Path) -> list[Course]:
    return [load_course(root.resolve() / "assignments" / name) for name in course_names(root)]


def find_course(name_or_path: str | Path) -> Course:
    folder = _folder_with(COURSE_FILE, name_or_path)
    if folder is None:
        names = dict.fromkeys(name for root in _roots() for name in course_names(root))
        raise _not_found("course", name_or_path, COURSE_FILE, list(names))
    _require_layout(folder)
    return load_course(folder)


def find_assignment(name_or_path: str | Path) -> Assignment:
    folder = _folder_with(ASSIGNMENT_FILE, name_or_path)
    if folder is None:
        names = dict.fromkeys(
            f"{course}/{slug}"
            for root in _roots()
            for course in course_names(root)
            for slug in assignment_folders(root / "assignments" / course)
        )
        raise _not_found("assignment", name_or_path, ASSIGNMENT_FILE, list(names))
    _require_layout(folder.parent)
    return load_assignment(folder)


def find_assignments(name_or_path: str | Path) -> list[Assignment]:
    """Those of a course, or the one that is named."""
    if _folder_with(COURSE_FILE, name_or_path) or not (
        "/" in str(name_or_path) or _folder_with(ASSIGNMENT_FILE, name_or_path)
    ):
        return list(find_course(name_or_path).assignments.values())
    return [find_assignment(name_or_path)]


def _roots() -> tuple[Path, Path]:
    return Path.cwd(), bundled_root()


def _folder_with(file_name: str, name_or_path: str | Path) -> Path | None:
    path = Path(name_or_path)
    if path.name == file_name:
        path = path.parent
    for folder in (path, *(root / "assignments" / path for root in _roots())):
        # Unlike Path.is_file, this is simply false for a name that is too long or a closed folder.
        if os.path.isfile(folder / file_name):  # noqa: PTH113
            return folder.resolve()
    return None


def _require_layout(course_folder: Path) -> None:
    if course_folder.parent.name != "assignments":
        raise Refusal(
            f"{course_folder} is not in a folder named assignments; lay the files out as "
            "assignments/COURSE/ASSIGNMENT, beside reference/COURSE/ASSIGNMENT"
        )


def _not_found(kind: str, wanted: str | Path, file_name: str, names: list[str]) -> Refusal:
    fix = suggestion(str(wanted), names)
    return Refusal(f"No {kind} is named {str(wanted)!r}, nor is that a folder with {file_name}; {fix}")
