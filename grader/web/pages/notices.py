"""A person's notices, the course's announcements, and the calendar feed."""

from fastapi import APIRouter, HTTPException, Request, Response

from grader.notices.announcements import MAX_TEXT, MAX_TITLE, announce, announcements_in, withdraw
from grader.notices.calendar import close_feed, feed, open_feed
from grader.notices.inbox import mark_read, notices_of
from grader.refusal import Refusal
from grader.store.models import Enrolment
from grader.web import forms
from grader.web.access import Anyone, Member, Teacher
from grader.web.responses import course_url, page, see, status_of
from grader.web.site import Configured, Services, Site

router = APIRouter()


@router.get("/courses/{course}/notices")
def notices(request: Request, site: Site, me: Member) -> Response:
    return _page(request, site, me)


@router.post("/courses/{course}/announcements")
def post_announcement(request: Request, site: Site, me: Teacher) -> Response:
    try:
        with site.database.writing() as db:
            announce(db, me.term, forms.text(request, "title"), forms.text(request, "text"), by=me)
    except Refusal as refusal:
        return _page(request, site, me, refusal)
    return see(f"{course_url(me.term)}/notices?saved")


@router.post("/courses/{course}/announcements/withdraw")
def withdraw_announcement(request: Request, site: Site, me: Teacher) -> Response:
    with site.database.writing() as db:
        withdraw(db, forms.whole_number(request, "announcement") or 0, by=me)
    return see(f"{course_url(me.term)}/notices")


@router.post("/courses/{course}/calendar")
def change_feed(request: Request, site: Site, settings: Configured, me: Member) -> Response:
    with site.database.writing() as db:
        if not forms.text(request, "open"):
            close_feed(db, me)
            return see(f"{course_url(me.term)}/notices")
        token = open_feed(db, me)
    return _page(request, site, me, feed_address=f"{settings.address}/calendar/{token}.ics")


@router.get("/calendar/{token}.ics")
def calendar(site: Site, settings: Configured, _: Anyone, token: str) -> Response:
    with site.database.reading() as db:
        if (events := feed(db, token, settings.address)) is None:
            raise HTTPException(410, "This calendar address no longer works. Make a new one under Notices.")
    return Response(events, media_type="text/calendar")


def _page(
    request: Request,
    site: Services,
    me: Enrolment,
    problem: Refusal | None = None,
    feed_address: str | None = None,
) -> Response:
    with site.database.reading() as db:
        mine, announcements = notices_of(db, me.id), announcements_in(db, me.term_id)
    unread = [one for one in mine if not one.read]
    if unread and not request.state.viewer:
        with site.database.writing() as db:
            mark_read(db, [one.id for one in unread])
        request.state.unread = 0
    return page(
        request,
        "notices.html",
        status_of(problem),
        problem=problem,
        typed=request.state.form if problem else {},
        notices=[one for one in mine if one.announcement_id is None],
        announcements=announcements,
        fresh={one.announcement_id for one in unread},
        feed_address=feed_address,
        max_title=MAX_TITLE,
        max_text=MAX_TEXT,
    )
