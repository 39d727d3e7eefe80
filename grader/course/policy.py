"""One assignment's part of course.toml: when it is open and what it earns."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import Field, StrictBool, model_validator

from grader.course.assignment import Title
from grader.course.moments import Moment, days_later
from grader.course.tables import Table

Points = Annotated[Decimal, Field(ge=0, le=1_000_000, decimal_places=2)]
Percent = Annotated[Decimal, Field(ge=0, le=100)]
Count = Annotated[int, Field(gt=0, le=10_000, strict=True)]


class LateTier(Table):
    """What an upload earns when it is at most so late. With no bound, the tier lasts until the cut-off."""

    up_to_days: Count | None = None
    up_to_hours: Count | None = None
    points: Points | None = None
    percent_off: Percent | None = None
    points_off: Points | None = None
    per_days: Count | None = None  # the deduction is made for each period started since the deadline
    per_hours: Count | None = None

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if [self.points, self.percent_off, self.points_off].count(None) != 2:
            raise ValueError("give exactly one of points, percent_off and points_off")
        if self.up_to_days and self.up_to_hours:
            raise ValueError("give up_to_days or up_to_hours, not both")
        if self.per_days and self.per_hours:
            raise ValueError("give per_days or per_hours, not both")
        if self.points is not None and (self.per_days or self.per_hours):
            raise ValueError("a period needs a deduction; write percent_off or points_off in place of points")
        return self


class GroupDates(Table):
    """How a lab group's dates differ from those of the class."""

    shift_days: int = Field(default=0, ge=-365, le=365, strict=True)
    release: Moment | None = None
    due: Moment | None = None


class Policy(Table):
    """The keys of [defaults] and of [assignments.<slug>]."""

    release: Moment | None = None
    due: Moment | None = None
    due_after_days: Count | None = None
    cutoff: Moment | None = None
    groups: dict[str, GroupDates] = Field(default_factory=dict)
    late: tuple[LateTier, ...] = ()

    points: Points = Decimal(100)  # for the checks; hand-marked parts come on top
    partial_credit: StrictBool = False
    hand_marked: dict[Title, Points] = Field(default_factory=dict)
    category: Title = "assignments"

    bonus: Points = Decimal(0)
    bonus_until: Moment | None = None
    bonus_before_exam: StrictBool = False

    max_attempts: Count | None = None
    cooldown_minutes: int = Field(default=0, ge=0, le=100_000, strict=True)
    uploads_per_hour: Count = 60

    ask_hours: StrictBool = False
    ask_llm_log: StrictBool = False


class AssignmentRules(Policy):
    """A policy with the course's defaults filled in."""

    title: Title

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.due and self.due_after_days:
            raise ValueError("give due or due_after_days, not both")
        if self.due_after_days and not self.release:
            raise ValueError("due_after_days counts from the release; add release, or give due instead")
        hours = [tier.up_to_hours or 24 * (tier.up_to_days or 0) or float("inf") for tier in self.late]
        if hours != sorted(set(hours)):
            raise ValueError(
                "list the late tiers from shortest to longest; only the last may have no up_to_days"
            )
        if any(tier.points is not None and tier.points > self.points for tier in self.late):
            raise ValueError(
                f"a late tier earns more than points = {self.points}; lower it, or give this one its own late"
            )
        if self.late and not (self.due or self.due_after_days):
            raise ValueError("late needs a deadline; add due, or write late = [] for this assignment")
        return self

    @property
    def maximum(self) -> Decimal:
        """Full marks, without the bonus."""
        return sum(self.hand_marked.values(), self.points)

    def dates(self, group: str | None, zone: ZoneInfo) -> tuple[date | None, date | None]:
        """The release and the deadline, as written. A group that is not listed has those of the class."""
        release, due = self.release, self.due
        if own := self.groups.get(group or ""):
            release = own.release or (release and days_later(release, own.shift_days, zone))
            due = own.due or (due and days_later(due, own.shift_days, zone))
        if release and self.due_after_days and not due:
            due = days_later(release, self.due_after_days, zone)
        return release, due
