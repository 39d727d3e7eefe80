"""Every bundled assignment is sound, and fair to a solution that was written from its statement alone."""

import subprocess
import sys
from pathlib import Path

import pytest

from grader.course.catalog import bundled_root, list_courses
from grader.intake.disk import files_at
from grader.judge.suite import load_suite
from grader.judge.template import template_files
from grader.judge.verify import verify

SECOND = Path(__file__).parent / "second"
ASSIGNMENTS = [one for course in list_courses(bundled_root()) for one in course.assignments.values()]


@pytest.fixture(params=ASSIGNMENTS, ids=lambda assignment: assignment.name)
def suite(request):
    return load_suite(request.param)


def test_it_verifies(suite, judge):
    assert list(verify(judge.sandbox(suite.assignment), suite, range(2))) == []


def test_every_function_has_mistakes_and_two_on_average(suite):
    assert {mistake.function for mistake in suite.mistakes} == suite.functions.keys()
    assert len(suite.mistakes) >= 2 * len(suite.functions)


def test_a_second_solution_passes_every_check(suite, judge):
    upload = suite.read(files_at(SECOND / suite.assignment.name))
    for seed in (10, 11):
        checks = judge.grade(suite, upload, seed).checks
        assert [(check.name, check.message) for check in checks if check.verdict != "passed"] == []


def test_a_second_solution_passes_the_students_own_tests(suite, tmp_path):
    (tmp_path / "test_examples.py").write_text(template_files(suite)["test_examples.py"])
    for file in (SECOND / suite.assignment.name).glob("*.py"):
        (tmp_path / file.name).write_bytes(file.read_bytes())
    done = subprocess.run([sys.executable, "test_examples.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Ran 0 tests" not in done.stderr
