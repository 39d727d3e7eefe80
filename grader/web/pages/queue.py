"""The queue, the workers and the runs that failed."""

from fastapi import APIRouter, Request, Response

from grader.operation.overview import overview, retry_failed
from grader.web import forms
from grader.web.access import Staff
from grader.web.responses import course_url, page, see
from grader.web.site import Site

router = APIRouter(prefix="/courses/{course}/queue")


@router.get("")
def queue_page(request: Request, site: Site, me: Staff) -> Response:
    can_grade = site.workers.can_grade()
    with site.database.reading() as db:
        return page(request, "queue.html", queue=overview(db, me.term_id), can_grade=can_grade)


@router.post("/retry")
def retry(request: Request, site: Site, me: Staff) -> Response:
    with site.database.writing() as db:
        retry_failed(db, me, None if forms.text(request, "all") else forms.whole_numbers(request, "run"))
    site.workers.announce()
    return see(f"{course_url(me.term)}/queue?saved")
