"""A term's schedule and scoring rules. They hold no paths, and survive JSON (which must keep key order)."""

import re
from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, model_validator

from grader.course.assignment import Title
from grader.course.moments import Moment, days_later, first_instant, last_instant
from grader.course.policy import AssignmentRules, Count, Percent, Points
from grader.course.tables import Table, suggestion


def _slug(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", name):
        raise ValueError(f"{name!r} is used in addresses; write it with only a-z, digits, - and _")
    return name


def _zone_name(name: str) -> str:
    try:
        ZoneInfo(name)
    except KeyError, ValueError, OSError:
        close = suggestion(name, sorted(available_timezones()))
        fix = close if close.endswith("?") else "write it like 'Europe/London'"
        raise ValueError(f"unknown time zone {name!r}; {fix}") from None
    return name


def _how_many(value: object) -> object:
    if value != "all" and not (type(value) is int and value >= 0):
        raise ValueError(f'should be a whole number or "all", not {value!r}')
    return value


Slug = Annotated[str, AfterValidator(_slug)]
HowMany = Annotated[int | Literal["all"], BeforeValidator(_how_many)]


class WrittenTest(Table):
    """Anything that staff mark once for each student: a test, a quiz, a final with a make-up."""

    title: Title
    points: Points
    date: Moment | None = None
    category: Title = "tests"


class CreditRules(Table):
    title: Title = "Credit"
    assignments_passed: HowMany = 0
    tests_taken: HowMany = 0
    minimum_points: Points = Decimal(0)  # of the total before the exam
    no_plagiarism: StrictBool = True


class ExamRules(Table):
    title: Title = "Exam"
    written: Points
    written_minimum: Points = Decimal(0)
    oral: Points = Decimal(0)  # mandatory unless 0
    attempts: Count = 3
    counts: Literal["last", "best"] = "last"
    no_show_uses_attempt: StrictBool = True
    category: Title = "exam"

    @model_validator(mode="after")
    def _can_be_passed(self) -> Self:
        if self.written_minimum > self.written:
            raise ValueError(
                f"written_minimum is above the {self.written} points of the written part; lower it"
            )
        return self


class CourseWide(Table):
    title: Title
    term: Slug
    timezone: Annotated[str, AfterValidator(_zone_name)]
    regrade_grace_days: Count = 7
    tests: dict[Slug, WrittenTest] = Field(default_factory=dict)
    weights: dict[Title, Percent] = Field(default_factory=dict)  # without them, points are summed
    credit: CreditRules | None = None
    exam: ExamRules | None = None
    letters: dict[Title, Points] = Field(default_factory=dict)  # the least total for each

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)


class Rules(CourseWide):
    assignments: dict[Slug, AssignmentRules] = Field(default_factory=dict)  # in course order

    def __hash__(self) -> int:
        """For caches of what follows from the rules. An equal copy hashes apart, which costs only a miss."""
        return id(self)

    def shifted(self, days: int) -> Rules:
        """The same rules with every date so many calendar days later."""

        def move(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: move(item) for key, item in value.items()}
            return days_later(value, days, self.zone) if isinstance(value, date) else value

        return Rules.model_validate(move(self.model_dump()))

    @model_validator(mode="after")
    def _dates_are_in_order(self) -> Self:
        zone = self.zone
        for slug, assignment in self.assignments.items():
            for group in (None, *assignment.groups):
                key = f"assignments.{slug}" + (f".groups.{group}" if group else "")
                release, due = assignment.dates(group, zone)
                for name, end in (("due", due), ("cutoff", assignment.cutoff)):
                    if release and end and first_instant(release, zone) > last_instant(end, zone):
                        raise ValueError(f"{key}: {name} ({end}) is before release ({release}); move one")
                # A deadline that is only computed may overshoot: the cut-off then ends it.
                written, cutoff = assignment.groups[group].due if group else assignment.due, assignment.cutoff
                if written and cutoff and last_instant(written, zone) > last_instant(cutoff, zone):
                    raise ValueError(f"{key}: cutoff ({cutoff}) is before due ({written}); move one")
        return self

    @model_validator(mode="after")
    def _weights_cover_everything(self) -> Self:
        if not self.weights:
            return self
        categories = {f"assignments.{slug}": item.category for slug, item in self.assignments.items()}
        categories |= {f"tests.{slug}": test.category for slug, test in self.tests.items()}
        categories |= {"exam": self.exam.category} if self.exam else {}
        for key, category in categories.items():
            if category not in self.weights:
                raise ValueError(
                    f"{key}.category: {category!r} is not in [weights]; {suggestion(category, self.weights)}"
                )
        if unused := [name for name in self.weights if name not in categories.values()]:
            raise ValueError(f"weights.{unused[0]}: nothing has this category; use it or remove it")
        if (total := sum(self.weights.values())) != 100:
            raise ValueError(f"weights: they add up to {total}; make that 100")
        return self

    @model_validator(mode="after")
    def _outcomes_can_be_reached(self) -> Self:
        if self.letters and 0 not in self.letters.values():
            raise ValueError("letters: add the failing letter, as in F = 0")
        if len(set(self.letters.values())) < len(self.letters):
            raise ValueError("letters: two start at the same total; give each its own")
        for key, count in (("assignments_passed", len(self.assignments)), ("tests_taken", len(self.tests))):
            needed = getattr(self.credit, key, 0)
            if needed != "all" and needed > count:
                raise ValueError(f'credit.{key}: the course has only {count}; lower it or write "all"')
        if shared := [slug for slug in self.tests if slug in self.assignments]:
            raise ValueError(f"tests.{shared[0]}: an assignment has this name too; rename one")
        return self
