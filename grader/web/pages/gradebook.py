"""The class at a glance."""

from fastapi import APIRouter, Request, Response

from grader.gradebook.records import class_rows
from grader.web.access import Staff
from grader.web.responses import page
from grader.web.site import Site

router = APIRouter(prefix="/courses/{course}")


@router.get("/gradebook")
def gradebook(request: Request, site: Site, me: Staff) -> Response:
    with site.database.reading() as db:
        rows = class_rows(db, me.term)
    return page(request, "gradebook.html", rows=rows)
