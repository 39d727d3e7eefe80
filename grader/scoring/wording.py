"""Times and counts, as they appear in sentences."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

_MONTHS = "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"


def format_day(day: date) -> str:
    return f"{day.day} {_MONTHS[day.month - 1]} {day.year}"


def format_time(instant: datetime, zone: ZoneInfo) -> str:
    local = instant.astimezone(zone)
    clock = local.time().isoformat("seconds").removesuffix(":00")
    return f"{format_day(local)} {clock} {local.tzname()}"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
