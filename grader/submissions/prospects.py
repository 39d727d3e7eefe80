"""What lies ahead of one student in each assignment."""

from dataclasses import dataclass
from datetime import datetime

from grader.course.rules import Rules
from grader.scoring.offer import Offer, offer
from grader.scoring.schedule import Schedule, schedule
from grader.scoring.standing import Record


@dataclass(frozen=True)
class Prospect:
    dates: Schedule
    offer: Offer  # by the dates alone, whatever the quota says
    released: bool
    extended: bool


def prospects(rules: Rules, record: Record, at: datetime) -> dict[str, Prospect]:
    result = {}
    for slug in rules.assignments:
        extension = record.extensions.get(slug)
        dates = schedule(rules, slug, group=record.group, extension=extension)
        deal = offer(
            rules, slug, at, group=record.group, extension=extension, graces=record.graces.get(slug, ())
        )
        extended = extension is not None and dates.due == extension
        result[slug] = Prospect(dates, deal, (dates.release or at) <= at, extended)
    return result
