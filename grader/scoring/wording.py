"""Times and counts, as they appear in sentences."""

from datetime import date, datetime
from zoneinfo import ZoneInfo


def format_day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def format_time(instant: datetime, zone: ZoneInfo) -> str:
    local = instant.astimezone(zone)
    clock = f"{local:%H:%M:%S}".removesuffix(":00")
    return f"{format_day(local)} {clock} {local:%Z}"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
