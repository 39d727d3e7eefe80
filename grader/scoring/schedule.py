"""One student's dates for one assignment, and what lateness costs."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from grader.course.moments import days_later, first_instant, last_instant
from grader.course.policy import AssignmentRules, LateTier
from grader.course.rules import Rules
from grader.scoring.points import ZERO, format_points, points_phrase, rounded
from grader.scoring.wording import counted


@dataclass(frozen=True, slots=True)
class Grace:
    """After a regrade lowered a score: an upload up to `until` counts as made at `stands_for`."""

    until: datetime
    stands_for: datetime
    group: str | None = None  # the lab group that the original upload was scored in


class Rate(NamedTuple):
    """What uploads earn during one stretch of time."""

    until: datetime | None  # its last instant; None if it never ends
    tier: LateTier | None = None  # None on time
    periods: int = 1

    def earns(self, policy: AssignmentRules, share: Fraction = Fraction(1)) -> Decimal:
        tier = self.tier
        full = policy.points if tier is None or tier.points is None else tier.points
        points = full * share.numerator / share.denominator
        if tier and tier.percent_off:
            points -= points * tier.percent_off * self.periods / 100
        if tier and tier.points_off:
            points -= tier.points_off * self.periods
        return rounded(max(points, ZERO))

    def describe(self) -> str:
        tier = self.tier
        if tier is None:
            return "on time"
        if tier.points is not None:
            return f"late, when the checks are worth {points_phrase(tier.points)}"
        if tier.percent_off is not None:
            cost = f"{format_points(tier.percent_off)} %"
        else:
            cost = points_phrase(tier.points_off or ZERO)
        if length := tier.per_days or tier.per_hours:
            unit = "day" if tier.per_days else "hour"
            period = unit if length == 1 else f"{length}-{unit} period"
            return f"late by {counted(self.periods, f'started {period}')}, at {cost} off each"
        return f"late, which takes {cost} off"


@dataclass(frozen=True, slots=True)
class Schedule:
    """Instants are in UTC and inclusive. None means that there is no such bound."""

    release: datetime | None
    due: datetime | None
    closes: datetime | None
    tiers: tuple[tuple[LateTier, datetime | None], ...]  # each with its last instant
    zone: ZoneInfo

    def is_closed(self, at: datetime) -> bool:
        return self.closes is not None and at > self.closes

    def is_overdue(self, at: datetime) -> bool:
        return self.due is not None and at > self.due

    def rate(self, at: datetime) -> Rate:
        """A time outside the open span is rated as its nearest end.

        Only `offer` turns uploads away: one that was acknowledged keeps its worth when dates move.
        """
        at = min(at, self.closes or at)
        if self.due is None or at <= self.due:
            return Rate(self.due)
        tier, end = next((tier, end) for tier, end in self.tiers if end is None or at <= end)
        periods, period_end = _started_periods(tier, self.due, at, self.zone)
        return Rate(_earliest(end, period_end, self.closes), tier, periods)


def schedule(rules: Rules, slug: str, *, group: str | None = None, extension: date | None = None) -> Schedule:
    """An extension is a day or an aware time. It holds only where it is later than the class's deadline."""
    return _schedule(rules, slug, group, last_instant(extension, rules.zone) if extension else None)


def open_until(dates: Schedule, graces: Iterable[Grace]) -> datetime | None:
    """The last instant at which an upload is taken, graces included."""
    return dates.closes and max([dates.closes, *(grace.until for grace in graces)])


@lru_cache(maxsize=16_384)
def _schedule(rules: Rules, slug: str, group: str | None, extension: datetime | None) -> Schedule:
    policy, zone = rules.assignments[slug], rules.zone
    release, written_due = policy.dates(group, zone)
    cutoff = last_instant(policy.cutoff, zone) if policy.cutoff else None
    due = _earliest(last_instant(written_due, zone) if written_due else None, cutoff)
    if extension and due:
        due = max(due, extension)
    tiers = tuple((tier, _after(due, tier.up_to_days, tier.up_to_hours, zone)) for tier in policy.late if due)
    closes = _earliest(tiers[-1][1] if tiers else due, cutoff)
    if closes and due:
        closes = max(closes, due)
    return Schedule(first_instant(release, zone) if release else None, due, closes, tiers, zone)


def _earliest(*instants: datetime | None) -> datetime | None:
    return min(filter(None, instants), default=None)


def _after(due: datetime, days: int | None, hours: int | None, zone: ZoneInfo) -> datetime | None:
    if days:
        return last_instant(days_later(due, days, zone), zone)
    return due + timedelta(hours=hours) if hours else None


def _started_periods(
    tier: LateTier, due: datetime, at: datetime, zone: ZoneInfo
) -> tuple[int, datetime | None]:
    """How many periods have begun since the deadline, and when the last of them ends."""
    days, hours = tier.per_days or 0, tier.per_hours or 0
    if not (days or hours):
        return 1, None
    # Elapsed time gives a lower bound; a calendar day may be an hour shorter or longer.
    periods = max(1, (at - due) // timedelta(days=days, hours=hours))
    while (end := _after(due, days * periods, hours * periods, zone)) and at > end:
        periods += 1
    return periods, end
