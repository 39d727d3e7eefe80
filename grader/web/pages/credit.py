"""Credit and grades: who can have them, what is flagged, and the list for the registry."""

from collections.abc import Callable
from typing import Literal

from fastapi import APIRouter, Request, Response
from sqlalchemy.orm import Session

from grader.finals.credit import grant_credit, grants_in, revoke_credit
from grader.finals.grades import accept_grades
from grader.finals.registry import changes_since, export_table, exports_of, make_export, present_lines
from grader.gradebook.records import class_rows
from grader.gradebook.sheet import View, viewed
from grader.refusal import Refusal
from grader.store.models import Enrolment
from grader.tables.writing import WRITERS
from grader.web import forms
from grader.web.access import Staff, Teacher
from grader.web.responses import course_url, download, page, see, status_of
from grader.web.site import Services, Site

router = APIRouter(prefix="/courses/{course}/credit")


@router.get("")
def overview(request: Request, site: Site, me: Staff) -> Response:
    return _credit_page(request, site, me)


@router.post("/grants")
def grant(request: Request, site: Site, me: Teacher) -> Response:
    people = forms.whole_numbers(request, "only") or forms.whole_numbers(request, "student")
    if not people:
        return _credit_page(request, site, me, Refusal("Tick at least one student."))
    return _saved(request, site, me, lambda db: grant_credit(db, me.term, people, by=me))


@router.post("/revocations")
def revoke(request: Request, site: Site, me: Teacher) -> Response:
    person, reason = forms.whole_number(request, "student"), forms.text(request, "reason")
    if person is None:
        return _credit_page(request, site, me, Refusal("Choose the student whose credit is revoked."))
    return _saved(request, site, me, lambda db: revoke_credit(db, me.term, person, by=me, reason=reason))


@router.post("/grades")
def accept(request: Request, site: Site, me: Teacher) -> Response:
    seen = {one: forms.text(request, f"letter-{one}") for one in forms.whole_numbers(request, "student")}
    reason = forms.text(request, "reason")
    return _saved(request, site, me, lambda db: accept_grades(db, me.term, seen, by=me, reason=reason))


@router.post("/registry")
def export(request: Request, site: Site, me: Teacher) -> Response:
    return _saved(request, site, me, lambda db: make_export(db, me.term, by=me))


@router.get("/registry")
def exported(
    site: Site, me: Staff, number: int = 1, changes: bool = False, kind: Literal["csv", "xlsx"] = "csv"
) -> Response:
    with site.database.reading() as db:
        table = export_table(db, me.term, number, only_changes=changes)
    name = f"{me.term.slug}-registry-{number}{'-changes' if changes else ''}.{kind}"
    return download(name, WRITERS[f".{kind}"](table))


def _saved(request: Request, site: Services, me: Enrolment, change: Callable[[Session], object]) -> Response:
    try:
        with site.database.writing() as db:
            change(db)
    except Refusal as refusal:
        return _credit_page(request, site, me, refusal)
    return see(f"{course_url(me.term)}/credit?saved")


def _credit_page(request: Request, site: Services, me: Enrolment, problem: Refusal | None = None) -> Response:
    term = me.term
    with site.database.reading() as db:
        rows = viewed(term.rules, class_rows(db, term), View())
        grants, exports = grants_in(db, term.id), exports_of(db, term.id)
        lines = present_lines(term.rules, rows, grants)
        changes = changes_since(db, term.id, exports[0], lines) if exports else []
    waiting = [(row, row.standing.credit) for row in rows if row.student.id not in grants]
    return page(
        request,
        "credit.html",
        status_of(problem),
        rows=rows,
        flagged=[row for row in rows if row.standing.flagged],
        ready=[row for row, credit in waiting if credit and not credit.obstacle],
        missing=[row for row, credit in waiting if credit and credit.obstacle],
        decided=[row for row in rows if row.student.id in grants or not term.rules.credit],
        grants=grants,
        exports=exports,
        changes=changes,
        problem=problem,
    )
