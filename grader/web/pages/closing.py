"""After term: freezing and thawing, a student's own work to take away, and erasure."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from grader.closing.erasure import erase_student
from grader.closing.freezing import freeze, read_files, thaw
from grader.closing.own_work import own_work_zip
from grader.refusal import Refusal
from grader.store.models import Enrolment
from grader.web import forms
from grader.web.access import Member, StaffAtStudent, Teacher
from grader.web.responses import attachment, course_url, page, see
from grader.web.site import Services, Site

router = APIRouter(prefix="/courses/{course}")


@router.get("/term")
def term(request: Request, me: Teacher) -> Response:
    return page(request, "term.html", problem=None)


@router.post("/term")
def change(request: Request, site: Site, me: Teacher) -> Response:
    try:
        done = _act(request, site, me)
    except Refusal as refusal:
        return page(request, "term.html", 400, problem=refusal)
    return see(f"{course_url(me.term)}/term?saved={done}")


@router.get("/work.zip")
def own_work(site: Site, me: Member) -> Response:
    return _work(site, me)


@router.get("/work/{enrolment_id}")
def work_to_pass_on(site: Site, at: StaffAtStudent) -> Response:
    """For a dropped student, who sees no page of the course."""
    return _work(site, at.student)


def _act(request: Request, site: Services, me: Enrolment) -> str:
    action, reason, username = (forms.text(request, name) for name in ("action", "reason", "username"))
    files = read_files(me.term) if action == "freeze" else ""
    with site.database.writing() as db:
        if action == "freeze":
            freeze(db, me.term, files, me.user_id)
        elif action == "thaw":
            thaw(db, me.term, reason, me.user_id)
        elif action == "erase" and forms.text(request, "sure"):
            return "account" if erase_student(db, me.term, username, reason, me.user_id) else action
        else:
            raise Refusal("Nothing was changed: the form was not complete.")
    return action


def _work(site: Services, student: Enrolment) -> Response:
    name = f"{student.term.slug}-{student.user.username}.zip"
    return StreamingResponse(own_work_zip(site.database, student), headers=attachment(name))
