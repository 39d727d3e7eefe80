"""The geometry of the charts, in percent from the top left. parts/charts.html draws them at any width."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import NamedTuple
from zoneinfo import ZoneInfo

from grader.course.moments import first_instant

_DAY = timedelta(days=1)
_MOST_BARS = 8


class Tick(NamedTuple):
    at: float
    label: str


class Bar(NamedTuple):
    label: str
    size: int


@dataclass(frozen=True)
class Timeline:
    paths: list[str]  # a staircase for each series
    days: list[Tick]
    counts: list[Tick]
    deadlines: list[Tick]


def timeline(
    series: Sequence[Sequence[datetime]],
    *,
    most: int,
    release: datetime | None,
    deadlines: Mapping[datetime, str],
    now: datetime,
    zone: ZoneInfo,
) -> Timeline:
    """How many of each series' ordered instants have come by each time, out of `most`."""
    events = [instant for one in series for instant in (*one[:1], *one[-1:])]
    first_day = min([*events, *deadlines, *filter(None, [release])]).astimezone(zone).date()
    start, last = first_instant(first_day, zone), max([*events, *deadlines])
    span = max(last - start, _DAY) * 1.08

    def x(instant: datetime) -> float:
        return round(100 * ((instant - start) / span), 1)

    def y(count: int) -> float:
        return round(100 - 100 * count / most, 1)

    def staircase(instants: Sequence[datetime]) -> str:
        steps = {x(instant): count for count, instant in enumerate(instants, 1)}  # at most a thousand
        end = max([min(100, x(now)), *steps])
        return "M0 100" + "".join(f"H{at}V{y(count)}" for at, count in steps.items()) + f"H{end}"

    days = [first_day + offset * _DAY for offset in range(0, span.days + 1, math.ceil((span / _DAY) / 5))]
    step = _round_step(most / 4)
    return Timeline(
        paths=[staircase(one) for one in series],
        days=[Tick(x(first_instant(day, zone)), _short(day)) for day in days],
        counts=[Tick(y(count), str(count)) for count in (*range(0, most - step // 2, step), most)],
        deadlines=[Tick(x(instant), label) for instant, label in sorted(deadlines.items())],
    )


def histogram(values: Sequence[Decimal]) -> list[Bar]:
    """Of ordered values. The last bar takes the highest few, so one wild figure does not flatten the rest."""
    width = _round_step(float(values[len(values) * 19 // 20 - 1]) / _MOST_BARS)
    counts = Counter(min(int(value // width), _MOST_BARS) for value in values)
    return [
        Bar(f"{bar * width}" + ("+" if bar == _MOST_BARS else f"\N{EN DASH}{(bar + 1) * width}"), counts[bar])
        for bar in range(max(counts) + 1)
    ]


def _round_step(least: float) -> int:
    """The first of 1, 2, 5, 10, 20… that is large enough."""
    power: int = 10 ** math.floor(math.log10(max(least, 1)))
    return next(digit * power for digit in (1, 2, 5, 10) if digit * power >= least)


def _short(day: date) -> str:
    return f"{day.day} {day:%b}"
