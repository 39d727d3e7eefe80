"""The exam: its dates so far, and one date's results as a sheet to type down."""

from collections.abc import Mapping
from datetime import date

from fastapi import APIRouter, Request, Response

from grader.finals.exams import BadResults, TypedResult, attempts_on, enter_results, exam_days
from grader.gradebook.records import class_rows
from grader.gradebook.sheet import View, viewed
from grader.refusal import Refusal
from grader.store.columns import now
from grader.store.models import Enrolment
from grader.web import forms
from grader.web.access import Staff
from grader.web.responses import course_url, page, see, status_of
from grader.web.site import Services, Site

router = APIRouter(prefix="/courses/{course}/exams")


@router.get("")
def sheet(request: Request, site: Site, me: Staff, day: date | None = None) -> Response:
    return _exams_page(request, site, me, day or now().astimezone(me.term.rules.zone).date(), {})


@router.post("")
def save(request: Request, site: Site, me: Staff) -> Response:
    """Rows that were not touched are left alone, so two examiners can share a date."""
    day, typed = forms.day(request, "day"), {}
    for person in forms.whole_numbers(request, "row"):
        written, oral, was = (forms.text(request, f"{name}-{person}") for name in ("written", "oral", "was"))
        if f"{written}/{oral}" != was:
            typed[person] = TypedResult(written, oral, forms.whole_number(request, f"seen-{person}"))
    try:
        with site.database.writing() as db:
            enter_results(db, me.term, day, typed, by=me, reason=forms.text(request, "reason"))
    except Refusal as refusal:
        return _exams_page(request, site, me, day, typed, refusal)
    return see(f"{course_url(me.term)}/exams?day={day}&saved")


def _exams_page(
    request: Request,
    site: Services,
    me: Enrolment,
    day: date,
    typed: Mapping[int, TypedResult],
    problem: Refusal | None = None,
) -> Response:
    term = me.term
    with site.database.reading() as db:
        rows, stored, days = class_rows(db, term), attempts_on(db, term.id, day), exam_days(db, term.id)
    listed = stored.keys() | typed.keys()
    admitted = [
        row for row in rows if row.record.credit_granted or not term.rules.credit or row.student.id in listed
    ]
    return page(
        request,
        "exams.html",
        status_of(problem),
        day=day,
        days=days,
        rows=viewed(term.rules, admitted, View()),
        without_credit=len(rows) - len(admitted),
        stored=stored,
        typed=typed,
        problem=problem,
        problems=problem.problems if isinstance(problem, BadResults) else {},
    )
