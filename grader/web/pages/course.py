"""The list of courses, and a course's assignments."""

from fastapi import APIRouter, Request, Response

from grader.accounts.people import enrolments_of
from grader.gradebook.attention import attention
from grader.gradebook.records import row_of
from grader.regrade.setbacks import losses_of
from grader.store.columns import now
from grader.submissions.history import troubled, ungraded, upload_times
from grader.submissions.prospects import prospects
from grader.web.access import Member, SignedIn
from grader.web.responses import course_url, page, see
from grader.web.site import Site

router = APIRouter()


@router.get("/")
def courses(request: Request, site: Site, login: SignedIn) -> Response:
    with site.database.reading() as db:
        enrolments = enrolments_of(db, login.user)
    if len(enrolments) == 1:
        return see(course_url(enrolments[0].term))
    return page(request, "courses.html", enrolments=enrolments)


@router.get("/courses/{course}")
def assignments(request: Request, site: Site, me: Member) -> Response:
    with site.database.reading() as db:
        row = row_of(db, me.term, me, for_staff=False)
        ahead = prospects(me.term.rules, row.record, upload_times(db, me.id), now())
        if me.is_staff:
            staff_view = {"attention": attention(db, me.term, now()), "troubled": troubled(db, me.term_id)}
            return page(request, "course_staff.html", prospects=ahead, **staff_view)
        own_view = {"ungraded": ungraded(db, me.id), "losses": losses_of(db, me)}
        return page(request, "course.html", row=row, prospects=ahead, **own_view)
