"""Whether an upload is taken at a given time, and what it would earn."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

from grader.course.moments import TICK
from grader.course.policy import AssignmentRules
from grader.course.rules import Rules
from grader.scoring.points import ZERO, points_phrase
from grader.scoring.schedule import Grace, Schedule, open_until, schedule
from grader.scoring.wording import counted, format_time

_HOUR = timedelta(hours=1)


@dataclass(frozen=True, slots=True)
class Offer:
    accepted: bool
    reason: str  # one line for the student
    points: Decimal = ZERO  # for passing every check; hand-marked parts and the bonus come on top
    until: datetime | None = None  # the last instant at these points; None if there is no end
    late: bool = False
    retry_at: datetime | None = None  # of a refusal that waiting ends


def offer(
    rules: Rules,
    slug: str,
    at: datetime,
    *,
    group: str | None = None,
    extension: date | None = None,
    graces: Sequence[Grace] = (),
    earlier: Sequence[datetime] = (),
) -> Offer:
    """`earlier` holds the times of the student's uploads that spent an attempt on this assignment."""
    policy, zone, at = rules.assignments[slug], rules.zone, at.astimezone(UTC)
    dates = schedule(rules, slug, group=group, extension=extension)
    running = [grace for grace in graces if at <= grace.until]
    offers = [_in_grace(rules, slug, grace, group, extension) for grace in running]

    # A grace is owed whatever the dates and the quota say.
    refusal = _outside_dates(dates, graces, at) or _over_quota(policy, len(earlier))
    if refusal is None:
        offers.insert(0, _by_dates(policy, dates, at))
    elif not offers:
        return refusal
    best = max(offers, key=lambda one: (one.points, one.until is None, one.until or at))
    return _too_soon(policy, earlier, at, zone) or best


def attempts_left(policy: AssignmentRules, used: int) -> int | None:
    return None if policy.max_attempts is None else max(0, policy.max_attempts - used)


def _outside_dates(dates: Schedule, graces: Sequence[Grace], at: datetime) -> Offer | None:
    if dates.release and at < dates.release:
        reason = f"Not released yet; uploads open on {format_time(dates.release, dates.zone)}."
        return Offer(False, reason, retry_at=dates.release)
    if dates.is_closed(at) and (end := open_until(dates, graces)):
        return Offer(
            False, f"Uploads closed on {format_time(end, dates.zone)}; only an extension reopens them."
        )
    return None


def _over_quota(policy: AssignmentRules, used: int) -> Offer | None:
    if attempts_left(policy, used) == 0:
        return Offer(
            False, f"No attempt is left: the limit is {policy.max_attempts}. Your best upload counts."
        )
    return None


def _too_soon(
    policy: AssignmentRules, earlier: Sequence[datetime], at: datetime, zone: ZoneInfo
) -> Offer | None:
    times = sorted(time.astimezone(UTC) for time in earlier)
    waits = []
    if times and (minutes := policy.cooldown_minutes):
        cause = f"Uploads must be {counted(minutes, 'minute')} apart"
        waits.append((times[-1] + timedelta(minutes=minutes), cause))
    if len(times) >= (most := policy.uploads_per_hour):
        waits.append((times[-most] + _HOUR, f"The limit is {counted(most, 'upload')} an hour"))
    retry_at, cause = max(waits, default=(at, ""))
    if retry_at <= at:
        return None
    return Offer(False, f"{cause}; upload again from {format_time(retry_at, zone)}.", retry_at=retry_at)


def _by_dates(policy: AssignmentRules, dates: Schedule, at: datetime) -> Offer:
    rate = dates.rate(at)
    points, until = rate.earns(policy), rate.until
    for _ in dates.tiers:  # the next tier may earn just the same
        if until and (following := dates.rate(until + TICK)).earns(policy) == points:
            until = following.until
    if not points:
        until = dates.closes
    reason = f"An upload at this time is {rate.describe()}: passing earns {points_phrase(points)}"
    reason += f", until {format_time(until, dates.zone)}." if until else "."
    if by_hand := policy.maximum - policy.points:
        reason += f" Staff mark up to {points_phrase(by_hand)} more by hand."
    return Offer(True, reason, points, until, late=rate.tier is not None)


def _in_grace(rules: Rules, slug: str, grace: Grace, group: str | None, extension: date | None) -> Offer:
    policy = rules.assignments[slug]
    schedules = (schedule(rules, slug, group=name, extension=extension) for name in (group, grace.group))
    rate = max((dates.rate(grace.stands_for) for dates in schedules), key=lambda rate: rate.earns(policy))
    points = rate.earns(policy)
    reason = (
        f"After the regrade, a fix counts as uploaded on {format_time(grace.stands_for, rules.zone)}: "
        f"passing earns {points_phrase(points)}, until {format_time(grace.until, rules.zone)}."
    )
    return Offer(True, reason, points, grace.until, late=rate.tier is not None)
