"""Starts a course or an assignment in a teacher's own folder."""

import importlib.util
import keyword
import re
import shutil
from datetime import date, timedelta
from pathlib import Path

from tzlocal import get_localzone_name

from grader.course.course import COURSE_FILE, Course, CourseFile, load_course
from grader.course.moments import first_instant, last_instant
from grader.course.tables import read_table
from grader.refusal import Refusal

_DAYS_OPEN = 14
_COURSE = """\
# Every key is described in Grader's docs/course-rules.md.
title = "{title}"
term = "{year}"
timezone = "{zone}"
packages = ["numpy", "scipy", "matplotlib"]  # what students may import

[defaults]
points = 10
due_after_days = {days}
late = [{{ up_to_days = 7, percent_off = 50 }}]
"""
_STATEMENT = """\
Write `row_norms(x)` in `{module}.py`. For `x` of shape (n, d), it returns the (n,) lengths of the rows:

$$r_i = \\sqrt{{\\sum_j x_{{ij}}^2}}$$

For example, `[[3, 4], [0, 1]]` gives `[5, 1]`.
"""
_CHECKS = '''\
from grader.judge.authoring import matches_reference


@matches_reference("row_norms", vectorized=True)
def matrices(rng, size):
    """Matrices with any number of rows."""
    return (rng.normal(size=(size, 3)).round(2),)
'''
_REFERENCE = '''\
import numpy as np


def row_norms(x):
    """The Euclidean length of each row. x: (n, d). Returns (n,)."""
    return np.sqrt(np.sum(x**2, axis=1))
'''
_MISTAKES = """\
from grader.judge.authoring import mistake

mistake(
    "row_norms",
    "columns for rows",
    {"axis=1": "axis=0"},
    "You add down the columns. Which axis runs along a row?",
)
"""


def start_course(root: Path, name: str, today: date, *, copy_of: Course | None = None) -> list[Path]:
    folders = _new_folders(root, name)
    if copy_of:
        for folder in folders:
            original = copy_of.root / folder.parent.name / copy_of.name
            if original.is_dir():
                shutil.copytree(original, folder, ignore=shutil.ignore_patterns("__pycache__"))
        return folders
    zone = get_localzone_name() or "UTC"
    text = _COURSE.format(title=_title(name), year=today.year, zone=zone, days=_DAYS_OPEN)
    return _write({folders[0] / COURSE_FILE: text})


def start_assignment(root: Path, course: str, slug: str, today: date) -> list[Path]:
    """A small working assignment to edit, in a course that is started too if need be."""
    folder, reference = _new_folders(root, course, slug)
    course_file = folder.parent / COURSE_FILE
    written = [] if course_file.exists() else start_course(root, course, today)
    load_course(folder.parent)  # add nothing to a file that is broken
    module = _module_name(slug)
    written += _write(
        {
            folder / "assignment.toml": f'title = "{_title(slug)}"\n',
            folder / "statement.md": _STATEMENT.format(module=module),
            folder / "checks.py": _CHECKS,
            reference / f"{module}.py": _REFERENCE,
            reference / "mistakes.py": _MISTAKES,
        }
    )
    dates = _dates(read_table(CourseFile, course_file), today)
    with course_file.open("a", encoding="utf-8") as file:
        file.write(f"\n[assignments.{slug}]\n{dates}")
    try:
        load_course(folder.parent)
    except Refusal as refusal:
        raise Refusal(f"{slug} was added, but needs one more edit. {refusal}") from None
    return list(dict.fromkeys([course_file, *written]))


def _dates(course: CourseFile, today: date) -> str:
    """It opens today, so it needs dates of its own where the defaults are past or give no deadline."""

    def is_past(end: date | None) -> bool:
        return end is not None and last_instant(end, course.zone) < first_instant(today, course.zone)

    defaults, lines = course.defaults, f"release = {today}\n"
    if is_past(defaults.due) or (defaults.late and not (defaults.due or defaults.due_after_days)):
        lines += f"due_after_days = {_DAYS_OPEN}\n"
    if is_past(defaults.cutoff):
        lines += f"cutoff = {today + timedelta(days=defaults.due_after_days or _DAYS_OPEN)}\n"
    return lines


def _module_name(slug: str) -> str:
    """One that students can import, and that hides no other module."""
    name = re.sub(r"^(?=\d)", "lab", slug.replace("-", "_"))
    taken = keyword.iskeyword(name) or name == "mistakes" or importlib.util.find_spec(name)
    return f"{name}_lab" if taken else name


def _new_folders(root: Path, *names: str) -> list[Path]:
    for name in names:
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", name):
            raise Refusal(f"{name!r} will not do as a name; use small letters, digits, - and _.")
    folders = [root.joinpath(half, *names) for half in ("assignments", "reference")]
    for folder in folders:
        if folder.exists():
            raise Refusal(f"{folder} exists already; choose another name.")
    return folders


def _title(name: str) -> str:
    return re.sub("[-_]", " ", name).capitalize()


def _write(files: dict[Path, str]) -> list[Path]:
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return list(files)
