"""One person's deadlines as an iCalendar feed, at a secret address. It holds dates and no scores."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta

from sqlalchemy import select, update
from sqlalchemy.orm import Session, joinedload
lazy from icalendar import Calendar, Event

from grader.accounts.tokens import hashed, new_token
from grader.gradebook.records import row_of
from grader.scoring.schedule import schedule
from grader.store.columns import now
from grader.store.models import Enrolment, Role


def open_feed(db: Session, me: Enrolment) -> str:
    """Returns the token of a new address. The earlier one stops working."""
    token = new_token()
    db.execute(update(Enrolment).filter_by(id=me.id).values(calendar_hash=hashed(token)))
    return token


def close_feed(db: Session, me: Enrolment) -> None:
    db.execute(update(Enrolment).filter_by(id=me.id).values(calendar_hash=None))


def feed(db: Session, token: str, site_address: str) -> bytes | None:
    """An event keeps its id when its date moves, so calendars move it rather than add another."""
    me = db.scalar(
        select(Enrolment)
        .where(Enrolment.calendar_hash == hashed(token), Enrolment.role != Role.DROPPED)
        .options(joinedload(Enrolment.term))
    )
    if me is None:
        return None
    calendar, address = Calendar(), f"{site_address}/courses/{me.term.slug}"
    about = {"prodid": "-//Grader//Deadlines//EN", "version": "2.0", "x-published-ttl": "PT1H"}
    for name, text in (about | {"x-wr-calname": " ".join(me.term.rules.title.split())}).items():
        calendar.add(name, text)
    for key, summary, moment in _dates(db, me):
        event = Event()
        event.add("uid", hashed(f"{address} {me.id} {key}"))
        event.add("summary", f"{me.term.course}: {summary}")
        event.add("dtstamp", now())
        if isinstance(moment, datetime):
            event.add("dtstart", moment.astimezone(UTC))
            event.add("dtend", moment.astimezone(UTC))
        else:
            event.add("dtstart", moment)
            event.add("dtend", moment + timedelta(days=1))
        event.add("url", address)
        event.add("transp", "TRANSPARENT")
        calendar.add_component(event)
    return bytes(calendar.to_ical())


def _dates(db: Session, me: Enrolment) -> Iterator[tuple[str, str, date]]:
    rules, record = me.term.rules, row_of(db, me.term, me, for_staff=False).record
    closing: dict[datetime, list[str]] = {}
    for slug, policy in rules.assignments.items():
        dates = schedule(rules, slug, group=record.group, extension=record.extensions.get(slug))
        if dates.due:
            yield f"due {slug}", f"{policy.title} is due", dates.due
        if dates.closes and dates.closes != dates.due:
            closing.setdefault(dates.closes, []).append(slug)
        if graces := record.graces.get(slug):
            yield f"fix {slug}", f"last moment to fix {policy.title}", max(one.until for one in graces)
    for closes, slugs in closing.items():
        what = rules.assignments[slugs[0]].title if len(slugs) == 1 else f"{len(slugs)} assignments"
        yield f"closes {slugs[0]}", f"late uploads close for {what}", closes
    for slug, test in rules.tests.items():
        if isinstance(moment := test.date, datetime):
            moment = moment.replace(tzinfo=moment.tzinfo or rules.zone)
        if moment:
            yield f"test {slug}", test.title, moment
