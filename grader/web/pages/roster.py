"""Importing a roster. The preview's form carries the rows, so nothing is stored until it is confirmed."""

from dataclasses import replace

import msgspec
from fastapi import APIRouter, Request, Response

from grader.accounts.details import Details
from grader.accounts.roster import Roster, import_roster, plan_roster, read_roster
from grader.refusal import Refusal
from grader.store.models import Enrolment
from grader.tables.reading import MAX_ROWS, BadRows
from grader.text import printable
from grader.web import forms
from grader.web.access import Teacher
from grader.web.responses import course_url, page, see, status_of
from grader.web.site import Services, Site

router = APIRouter(prefix="/courses/{course}/roster")


@router.get("")
def form(request: Request, site: Site, me: Teacher) -> Response:
    return _page(request, site, me)


@router.post("")
def preview(request: Request, site: Site, me: Teacher) -> Response:
    try:
        if len(files := forms.files(request, "file")) != 1:
            raise Refusal("Choose one CSV or XLSX file.")
        roster = read_roster(files[0].data, me.term.rules.timezone)
    except Refusal as refusal:
        return _page(request, site, me, refusal)
    return _page(request, site, me, None, roster, files[0].name)


@router.post("/apply")
def apply(request: Request, site: Site, me: Teacher) -> Response:
    roster, source = _carried(request), printable(forms.text(request, "source"), 255)
    drop, seen = set(forms.whole_numbers(request, "drop")), forms.text(request, "seen")
    try:
        with site.database.writing() as db:
            if forms.text(request, "drop_all"):
                drop = {one.id for one in plan_roster(db, me.term, roster.people, by=me).missing}
            import_roster(db, me.term, roster.people, drop=drop, seen=seen, by=me, source=source)
    except Refusal as refusal:
        return _page(request, site, me, refusal, roster, source)
    return see(f"{course_url(me.term)}/people?saved")


def _carried(request: Request) -> Roster:
    """It has been through the browser, so it is checked again."""
    try:
        roster = msgspec.json.decode(forms.text(request, "roster"), type=Roster)
    except msgspec.DecodeError, UnicodeError:
        raise Refusal("The preview was damaged on its way. Send the file again.") from None
    people = {one.username: replace(one, role=None) for one in map(Details.checked, roster.people[:MAX_ROWS])}
    return replace(roster, people=list(people.values()))


def _page(
    request: Request,
    site: Services,
    me: Enrolment,
    problem: Refusal | None = None,
    roster: Roster | None = None,
    source: str = "",
) -> Response:
    with site.database.reading() as db:
        plan = roster and plan_roster(db, me.term, roster.people, by=me)
    return page(
        request,
        "roster.html",
        status_of(problem),
        problem=problem,
        bad_rows=problem.problems if isinstance(problem, BadRows) else [],
        plan=plan,
        roster=roster,
        carried=msgspec.json.encode(roster).decode(),
        source=source,
    )
