import tomllib

import pytest

from grader.course.catalog import find_course
from grader.course.rules import Rules


@pytest.fixture(scope="session")
def rpz():
    return find_course("rpz").rules


@pytest.fixture(scope="session")
def foundations():
    return find_course("foundations").rules


@pytest.fixture(scope="session")
def lab_rules():
    """Rules in Prague's zone with the one assignment `lab`, whose keys are given as TOML."""

    def build(text, **course_wide):
        lab = {"title": "Lab", **tomllib.loads(text)}
        return Rules(title="N", term="t", timezone="Europe/Prague", assignments={"lab": lab}, **course_wide)

    return build
