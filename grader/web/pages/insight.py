"""How the class is doing in an assignment."""

from datetime import datetime

from fastapi import APIRouter, HTTPException, Request, Response

from grader.course.rules import Rules
from grader.gradebook.attention import STUCK_SILENCE, STUCK_UPLOADS
from grader.gradebook.insight import insight
from grader.scoring.schedule import schedule
from grader.store.columns import now
from grader.web.access import Staff
from grader.web.charts import histogram, timeline
from grader.web.responses import course_url, page, see
from grader.web.site import Site

router = APIRouter(prefix="/courses/{course}/insight")


@router.get("")
def nearest(me: Staff) -> Response:
    """Leads to the released assignment whose deadline is nearest."""
    rules, at = me.term.rules, now()

    def distance(slug: str) -> tuple[bool, float]:
        dates = schedule(rules, slug)
        return (dates.release or at) > at, abs(dates.due - at).total_seconds() if dates.due else float("inf")

    slug = min(rules.assignments, key=distance, default=None)
    return see(course_url(me.term) + (f"/insight/{slug}" if slug else ""))


@router.get("/{slug}")
def assignment_insight(request: Request, site: Site, me: Staff, slug: str) -> Response:
    rules, at = me.term.rules, now()
    if slug not in rules.assignments:
        raise HTTPException(404)
    with site.database.reading() as db:
        found = insight(db, me.term, slug, at)
    dates, deadlines = schedule(rules, slug), _deadlines(rules, slug)
    chart = found.started and timeline(
        [found.started, found.passed],
        most=len(found.students),
        release=dates.release,
        deadlines=deadlines,
        now=at,
        zone=rules.zone,
    )
    return page(
        request,
        "insight.html",
        slug=slug,
        insight=found,
        dates=dates,
        timeline=chart,
        hours=found.hours and histogram(found.hours),
        stuck_uploads=STUCK_UPLOADS,
        stuck_days=STUCK_SILENCE.days,
    )


def _deadlines(rules: Rules, slug: str) -> dict[datetime, str]:
    """The class's, and those of the groups that have another."""
    deadlines: dict[datetime, str] = {}
    for group in (None, *rules.assignments[slug].groups):
        if due := schedule(rules, slug, group=group).due:
            deadlines.setdefault(due, f"Group {group}" if group else "Deadline")
    return deadlines
