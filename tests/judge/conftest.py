import textwrap

import pytest

from grader.course.catalog import find_assignment
from grader.judge.suite import load_suite

HEAD = "import numpy as np\n"


@pytest.fixture
def lab(tmp_path, judge):
    """Writes an assignment; the result grades source text against it."""

    class Lab:
        def __init__(self, reference, checks, mistakes="", settings=""):
            self.folder = tmp_path / "assignments/course/lab"
            api = HEAD + "from grader.judge.authoring import *\n"
            files = {
                "assignments/course/course.toml": 'title = "C"\nterm = "t"\ntimezone = "UTC"',
                "assignments/course/lab/assignment.toml": 'title = "Lab"\n' + textwrap.dedent(settings),
                "assignments/course/lab/statement.md": "Solve it.",
                "assignments/course/lab/checks.py": api + textwrap.dedent(checks),
                "reference/course/lab/lab.py": HEAD + textwrap.dedent(reference),
                "reference/course/lab/mistakes.py": api + textwrap.dedent(mistakes),
            }
            for name, text in files.items():
                (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / name).write_text(text)
            self.suite = load_suite(find_assignment(self.folder))

        def report(self, source, seed=0, **others):
            sources = {"lab.py": HEAD + textwrap.dedent(source).lstrip("\n")}
            sources |= {f"{name}.py": text for name, text in others.items()}
            return judge.grade(self.suite, self.suite.read_sources(sources), seed)

        def grade(self, source, **others):
            """The result of the first check."""
            return self.report(source, **others).checks[0]

    return Lab


@pytest.fixture
def doubling(lab):
    """Two functions, so that a test can see one fail and the other pass."""
    return lambda settings="": lab(
        "def double(x): return 2 * x\ndef negate(x): return -x",
        """
        @matches_reference("negate")
        @matches_reference("double")
        def vectors(rng, size):
            "Any vector."
            return (rng.normal(size=size),)
        """,
        settings=settings,
    )
