"""Dates and times as a teacher writes them, and the instants that they stand for.

Instants are returned in UTC: Python compares and subtracts two times of one zone by the wall clock,
which is wrong around a clock change.
"""

from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import PlainSerializer, PlainValidator

TICK = timedelta(microseconds=1)
YEARS = range(1970, 3000)


def parse_moment(value: object) -> date:
    if isinstance(value, str):
        with suppress(ValueError):
            value = (date if len(value) <= len("2030-09-25") else datetime).fromisoformat(value)
    if not isinstance(value, date) or value.year not in YEARS:
        raise ValueError(f"should be a date like 2030-09-25 or a time like 2030-09-25T18:00:00, not {value}")
    return value


# A whole day, or a datetime; without an offset it is in the course's zone.
Moment = Annotated[
    date, PlainValidator(parse_moment), PlainSerializer(lambda moment: moment.isoformat(), when_used="json")
]


def first_instant(moment: date, zone: ZoneInfo) -> datetime:
    exact = moment if isinstance(moment, datetime) else datetime.combine(moment, time.min)
    return exact.replace(tzinfo=exact.tzinfo or zone).astimezone(UTC)


def last_instant(moment: date, zone: ZoneInfo) -> datetime:
    if isinstance(moment, datetime):
        return first_instant(moment, zone)
    return first_instant(moment + timedelta(days=1), zone) - TICK


def days_later(moment: date, days: int, zone: ZoneInfo) -> date:
    """Calendar days: the time on the course's wall clock stays the same."""
    if isinstance(moment, datetime) and moment.tzinfo and days:
        later = moment.astimezone(zone) + timedelta(days=days)
        return later.astimezone(timezone(later.utcoffset() or timedelta()))
    return moment + timedelta(days=days)
