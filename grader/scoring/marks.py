"""What staff enter by hand, and the checks to make before it is stored."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal

from grader.course.moments import last_instant
from grader.course.rules import Rules
from grader.course.tables import suggestion
from grader.refusal import Refusal
from grader.scoring.points import check_points
from grader.scoring.wording import format_day


@dataclass(frozen=True, slots=True)
class Bonus:
    points: Decimal
    shown_on: date  # in the course's zone; this day counts, not the day of entry


@dataclass(frozen=True, slots=True)
class Override:
    """Stands in for the checks and the hand-marked parts. A bonus still comes on top."""

    points: Decimal
    passed: bool


@dataclass(frozen=True, slots=True)
class Marks:
    """One student's marks on one assignment."""

    hand_marked: Mapping[str, Decimal] = field(default_factory=dict)
    bonus: Bonus | None = None
    override: Override | None = None
    excused: bool = False


NO_MARKS = Marks()


@dataclass(frozen=True, slots=True)
class WrittenMark:
    """A written test's mark. Where none has been entered there is no WrittenMark."""

    points: Decimal | None  # None is absent; a replacement test's points go here too
    published: bool
    excused: bool = False


def last_bonus_day(rules: Rules, slug: str, first_exam: date | None = None) -> date | None:
    """`first_exam` is the day of this student's first exam attempt, if there is one."""
    policy, days = rules.assignments[slug], []
    if policy.bonus_until:
        days.append(last_instant(policy.bonus_until, rules.zone).astimezone(rules.zone).date())
    if policy.bonus_before_exam and first_exam:
        days.append(first_exam - timedelta(days=1))
    return min(days, default=None)


def check_bonus(rules: Rules, slug: str, bonus: Bonus, first_exam: date | None = None) -> None:
    policy = rules.assignments[slug]
    if not policy.bonus:
        raise Refusal(f"{policy.title} has no bonus task; to give it one, set its bonus in course.toml")
    check_points(bonus.points, policy.bonus, "The bonus")
    if (last := last_bonus_day(rules, slug, first_exam)) and bonus.shown_on > last:
        raise Refusal(
            f"The bonus task had to be shown by {format_day(last)}, not on {format_day(bonus.shown_on)}; "
            "if it was shown earlier, enter that day"
        )


def check_hand_mark(rules: Rules, slug: str, part: str, points: Decimal) -> None:
    policy = rules.assignments[slug]
    if part not in policy.hand_marked:
        raise Refusal(
            f"{policy.title} has no hand-marked part {part!r}; {suggestion(part, policy.hand_marked)}"
        )
    check_points(points, policy.hand_marked[part], f"The part {part!r}")


def check_override(rules: Rules, slug: str, override: Override) -> None:
    policy = rules.assignments[slug]
    check_points(override.points, policy.maximum, policy.title)


def check_written_mark(rules: Rules, test: str, points: Decimal) -> None:
    check_points(points, rules.tests[test].points, rules.tests[test].title)
