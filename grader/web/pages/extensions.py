"""Extensions in bulk, and the list of those that hold."""

from datetime import date

from fastapi import APIRouter, Request, Response

from grader.accounts.people import people_in
from grader.gradebook.extensions import Plan, extend, latest_extensions, plan_extensions
from grader.gradebook.marks import Conflict
from grader.refusal import Refusal
from grader.store.models import Enrolment, Role
from grader.web import forms
from grader.web.access import Staff
from grader.web.responses import course_url, page, see, status_of
from grader.web.site import Services, Site

router = APIRouter(prefix="/courses/{course}/extensions")


@router.get("")
def extensions(request: Request, site: Site, me: Staff) -> Response:
    return _extensions_page(request, site, me)


@router.post("")
def preview_or_extend(request: Request, site: Site, me: Staff) -> Response:
    ids, groups = set(forms.whole_numbers(request, "student")), set(forms.texts(request, "group"))
    slugs = list(dict.fromkeys(forms.texts(request, "assignment")))
    with site.database.reading() as db:
        students = [
            one for one in people_in(db, me.term_id, Role.STUDENT) if one.id in ids or one.lab_group in groups
        ]
    conflict = None
    try:
        to, reason = _new_deadline(request), forms.text(request, "reason")
        if seen := forms.text(request, "seen"):
            try:
                with site.database.writing() as db:
                    extend(db, me.term, students, slugs, to, seen=seen, by=me, reason=reason)
                return see(f"{course_url(me.term)}/extensions?saved")
            except Conflict as changed:
                conflict = changed
        with site.database.reading() as db:
            plan = plan_extensions(db, me.term, students, slugs, to)
    except Refusal as refusal:
        return _extensions_page(request, site, me, problem=refusal)
    return _extensions_page(request, site, me, plan, conflict)


def _new_deadline(request: Request) -> date | int:
    by_days, by_date = (bool(forms.text(request, name).strip()) for name in ("days", "until"))
    if by_days == by_date:
        raise Refusal("Give either a new deadline or a number of days.")
    return (forms.whole_number(request, "days") or 0) if by_days else forms.moment(request, "until")


def _extensions_page(
    request: Request, site: Services, me: Enrolment, plan: Plan | None = None, problem: Refusal | None = None
) -> Response:
    with site.database.reading() as db:
        students, latest = people_in(db, me.term_id, Role.STUDENT), latest_extensions(db, me.term_id)
    posted = request.method == "POST"
    return page(
        request,
        "extensions.html",
        status_of(problem),
        students={student.id: student for student in students},
        latest=latest,
        plan=plan,
        problem=problem,
        typed=request.state.form if posted else {},
        ticked=set(request.state.form.multi_items()) if posted else set(),
    )
