"""One cell of the gradebook: its arithmetic, uploads and history, and the forms that change it."""

from fastapi import APIRouter, HTTPException, Request, Response

from grader.gradebook.marks import Change, Conflict, MarkKey, Value, change_marks, history, load_marks
from grader.gradebook.records import stored_score
from grader.refusal import Refusal
from grader.scoring.points import parse_points
from grader.store.models import MarkKind
from grader.submissions.history import attempts
from grader.web import forms
from grader.web.access import AtStudent, StaffAtStudent
from grader.web.responses import course_url, page, see
from grader.web.site import Services, Site

router = APIRouter(prefix="/courses/{course}/students/{enrolment_id}/{slug}")


@router.get("")
def cell(request: Request, site: Site, at: StaffAtStudent, slug: str) -> Response:
    return _cell_page(request, site, at, slug)


@router.post("/bonus")
def set_bonus(request: Request, site: Site, at: StaffAtStudent, slug: str) -> Response:
    try:
        value = None
        if not forms.text(request, "remove"):
            value = Value(
                parse_points(forms.text(request, "points")), shown_on=forms.day(request, "shown_on")
            )
        change = Change(
            MarkKey(at.student.id, slug, MarkKind.BONUS), value, forms.whole_number(request, "seen")
        )
        with site.database.writing() as db:
            change_marks(db, at.me.term, [change], by=at.me, reason=forms.text(request, "reason"))
    except Refusal as refusal:
        return _cell_page(request, site, at, slug, refusal)
    return see(f"{course_url(at.me.term)}/students/{at.student.id}/{slug}?saved")


def _cell_page(
    request: Request, site: Services, at: AtStudent, slug: str, problem: Refusal | None = None
) -> Response:
    student = at.student
    if slug not in at.me.term.rules.assignments:
        raise HTTPException(404)
    with site.database.reading() as db:
        marks = load_marks(db, student.term_id, [student.id], [slug])
        return page(
            request,
            "cell.html",
            409 if isinstance(problem, Conflict) else 400 if problem else 200,
            student=student,
            slug=slug,
            score=stored_score(db, student.id, slug),
            attempts=attempts(db, student.id, slug),
            bonus=marks.get(MarkKey(student.id, slug, MarkKind.BONUS)),
            history=history(db, student.id, slug),
            problem=problem,
            typed=request.state.form if problem else {},
        )
