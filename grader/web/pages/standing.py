"""Where one student stands: for that student, and for staff."""

from fastapi import APIRouter, Request, Response

from grader.finals.credit import grants_in
from grader.gradebook.records import explanations, row_of
from grader.store.models import Enrolment
from grader.web.access import Member, StaffAtStudent
from grader.web.responses import page
from grader.web.site import Services, Site

router = APIRouter(prefix="/courses/{course}")


@router.get("/standing")
def own_standing(request: Request, site: Site, me: Member) -> Response:
    return _standing(request, site, me, me)


@router.get("/students/{enrolment_id}")
def student_standing(request: Request, site: Site, at: StaffAtStudent) -> Response:
    return _standing(request, site, at.me, at.student)


def _standing(request: Request, site: Services, me: Enrolment, student: Enrolment) -> Response:
    with site.database.reading() as db:
        row = row_of(db, me.term, student, for_staff=me.is_staff)
        grant = grants_in(db, me.term_id, [student.id]).get(student.id)
        return page(request, "standing.html", row=row, grant=grant, explanations=explanations(db, student.id))
