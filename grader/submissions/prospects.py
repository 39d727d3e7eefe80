"""What lies ahead of one student in each assignment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from grader.course.rules import Rules
from grader.scoring.offer import Offer, offer
from grader.scoring.schedule import Schedule, schedule
from grader.scoring.standing import Record


@dataclass(frozen=True)
class Prospect:
    dates: Schedule
    offer: Offer  # after any wait for the release or a cooldown
    released: bool
    extended: bool


def prospects(
    rules: Rules, record: Record, uploads: Mapping[str, Sequence[datetime]], at: datetime
) -> dict[str, Prospect]:
    result = {}
    for slug in rules.assignments:
        extension, graces = record.extensions.get(slug), record.graces.get(slug, ())
        dates = schedule(rules, slug, group=record.group, extension=extension)
        offer_at = partial(
            offer,
            rules,
            slug,
            group=record.group,
            extension=extension,
            graces=graces,
            earlier=uploads.get(slug, ()),
        )
        if (deal := offer_at(at)).retry_at:
            deal = offer_at(deal.retry_at)
        extended = extension is not None and dates.due == extension
        result[slug] = Prospect(dates, deal, (dates.release or at) <= at, extended)
    return result
