"""Credit and grades: who can have them, what is flagged, and the list for the registry."""

from collections import Counter
from collections.abc import Callable
from typing import Literal

from fastapi import APIRouter, Request, Response
from sqlalchemy.orm import Session

from grader.finals.credit import grant_credit, grants_in, revoke_credit
from grader.finals.grades import accept_grades
from grader.finals.registry import changes_since, export_table, exports_of, make_export, present_lines
from grader.gradebook.bulk import collector_paused
from grader.gradebook.records import Row, class_rows
from grader.gradebook.sheet import View, paged, viewed
from grader.refusal import Refusal
from grader.store.models import Enrolment
from grader.tables.writing import WRITERS
from grader.web import forms
from grader.web.access import Staff, Teacher
from grader.web.pages.gradebook import PageNumber
from grader.web.responses import course_url, download, page, see, status_of
from grader.web.site import Services, Site

router = APIRouter(prefix="/courses/{course}/credit")


@router.get("")
def overview(request: Request, site: Site, me: Staff, number: PageNumber = 1) -> Response:
    return _credit_page(request, site, me, number=number)


@router.post("/grants")
def grant(request: Request, site: Site, me: Teacher, number: PageNumber = 1) -> Response:
    people = forms.whole_numbers(request, "only") or forms.whole_numbers(request, "student")
    if not people:
        return _credit_page(request, site, me, Refusal("Tick at least one student."), number)
    return _saved(request, site, me, lambda db: grant_credit(db, me.term, people, by=me), number)


@router.post("/revocations")
def revoke(request: Request, site: Site, me: Teacher, number: PageNumber = 1) -> Response:
    person, reason = forms.whole_number(request, "student"), forms.text(request, "reason")
    if person is None:
        return _credit_page(request, site, me, Refusal("Choose the student whose credit is revoked."), number)
    return _saved(
        request, site, me, lambda db: revoke_credit(db, me.term, person, by=me, reason=reason), number
    )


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


def _saved(
    request: Request, site: Services, me: Enrolment, change: Callable[[Session], object], number: int = 1
) -> Response:
    try:
        with site.database.writing() as db:
            change(db)
    except Refusal as refusal:
        return _credit_page(request, site, me, refusal, number)
    return see(f"{course_url(me.term)}/credit?saved" + (f"&page={number}" if number > 1 else ""))


@collector_paused()
def _credit_page(
    request: Request, site: Services, me: Enrolment, problem: Refusal | None = None, number: int = 1
) -> Response:
    term = me.term
    with site.database.reading() as db:
        rows = viewed(term.rules, class_rows(db, term), View())
        grants, exports = grants_in(db, term.id), exports_of(db, term.id)
        changes = exports and changes_since(db, term.id, exports[0], present_lines(term.rules, rows, grants))
    shown, number, pages = paged(rows, number)
    return page(
        request,
        "credit.html",
        status_of(problem),
        number=number,
        pages=pages,
        counts=Counter(map(_stage, rows)),
        flagged=[row for row in rows if row.standing.flagged],
        **{
            stage: [row for row in shown if _stage(row) == stage] for stage in ("ready", "missing", "decided")
        },
        grants=grants,
        exports=exports,
        changes=changes,
        problem=problem,
    )


def _stage(row: Row) -> str:
    credit = row.standing.credit
    return "decided" if not credit or credit.granted else "missing" if credit.obstacle else "ready"
