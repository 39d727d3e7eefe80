"""What the judge found. Stored as JSON, so a new field needs a default and none may change meaning."""

from enum import StrEnum
from fractions import Fraction

import msgspec


class Verdict(StrEnum):
    PASSED = "passed"
    WRONG_ANSWER = "wrong_answer"
    TOO_SLOW = "too_slow"
    ERROR = "error"
    MISSING = "missing"
    TIME_LIMIT = "time_limit"
    MEMORY_LIMIT = "memory_limit"
    OUTPUT_LIMIT = "output_limit"
    CRASHED = "crashed"

    @property
    def label(self) -> str:
        return self.value.replace("_", " ").capitalize()


class Location(msgspec.Struct, frozen=True):
    """A line of the student's own code."""

    file: str  # a key of Upload.sources
    line: int  # from 1, in that source's text
    label: str  # "bayes.py, line 14" or "lab.ipynb, cell 3, line 2"
    code: str


class Grid(msgspec.Struct, frozen=True):
    """Two arrays of one shape, as rows of cells.

    In a table the cells are the values. In a picture each cell stands for a block of values,
    and is a digit from "0" (lowest) to "9" (highest), or "?" where a value is not finite.
    """

    picture: bool
    caption: str
    expected: list[list[str]]
    actual: list[list[str]]
    differs: list[list[bool]]


class Evidence(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One failing case in full."""

    problem: str = ""
    snippet: str = ""  # Python that builds the input and repeats the calls
    path: str = ""  # the part of the result that `expected` and `actual` show, such as result[1]["t1"]
    expected: str = ""
    actual: str = ""
    grid: Grid | None = None
    traceback: list[Location] = []  # outermost first
    output: str = ""  # what the code printed


class CheckResult(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    function: str
    required: bool
    verdict: Verdict
    message: str  # all that is to be said, as paragraphs: the hint, the problem, the diagnosis, advice
    description: str = ""  # the author's fixed words
    weight: int = 1
    mistake: str | None = None  # the name of the known mistake that gave the hint
    location: Location | None = None  # the line that raised, or the hot loop
    example: Evidence | None = None  # from a public input
    hidden: Evidence | None = None  # from a hidden input: for staff alone


class Report(msgspec.Struct, frozen=True, kw_only=True):
    assignment: str
    passed: bool  # every required check did
    checks: list[CheckResult]
    notes: list[str] = []  # about the upload as a whole, such as skipped notebook cells

    @property
    def share(self) -> Fraction:
        """The weight of the passed required checks, out of that of all required ones."""
        required = [check for check in self.checks if check.required]
        earned = sum(check.weight for check in required if check.verdict is Verdict.PASSED)
        return Fraction(earned, sum(check.weight for check in required))

    @property
    def verdict(self) -> Verdict:
        """That of the first required check to fail."""
        verdicts = (check.verdict for check in self.checks if check.required)
        return next((verdict for verdict in verdicts if verdict is not Verdict.PASSED), Verdict.PASSED)

    def for_student(self) -> Report:
        checks = [msgspec.structs.replace(check, hidden=None) for check in self.checks]
        return msgspec.structs.replace(self, checks=checks)
