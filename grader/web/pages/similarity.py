"""Copied solutions: an assignment's search, two uploads side by side, and cases of plagiarism."""

from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from sqlalchemy.orm import Session

from grader.copying import cases
from grader.copying.evidence import evidence_of
from grader.copying.findings import clusters_of, find_finding, findings, unread_files
from grader.copying.searches import searches_of, start_search
from grader.refusal import Refusal
from grader.store.models import Case, CaseState, Enrolment, Finding
from grader.web import forms
from grader.web.access import Id, Staff, Teacher
from grader.web.responses import STATIC, course_url, download, page, see, status_of
from grader.web.site import Configured, Services, Site

router = APIRouter(prefix="/courses/{course}")


@router.get("/similarity")
def overview(request: Request, site: Site, me: Staff) -> Response:
    with site.database.reading() as db:
        every = cases.cases_in(db, me.term_id)
        latest = {one.assignment: one for one in reversed(searches_of(db, me.term_id))}
    return page(request, "cases.html", cases=every, latest=latest)


@router.get("/similarity/{slug}")
def results(request: Request, site: Site, me: Staff, slug: str) -> Response:
    return _results_page(request, site, me, slug)


@router.post("/similarity/{slug}")
def start(request: Request, site: Site, settings: Configured, me: Staff, slug: str) -> Response:
    try:
        start_search(site.database, settings, slug, forms.files(request, "archives"), by=me)
    except Refusal as refusal:
        return _results_page(request, site, me, slug, refusal)
    return see(f"{course_url(me.term)}/similarity/{slug}")


@router.get("/pairs/{finding_id}")
def side_by_side(request: Request, site: Site, me: Staff, finding_id: Id) -> Response:
    with site.database.reading() as db:
        if not (finding := find_finding(db, me.term_id, finding_id)):
            raise HTTPException(404, "There is no such pair. A newer comparison may have replaced it.")
        own = _by_student(db, me, finding.search.assignment)
        resting = cases.cases_resting_on(db, finding_id)
    evidence = evidence_of(finding)
    return page(request, "pair.html", finding=finding, evidence=evidence, cases=own, resting=resting)


@router.post("/pairs/{finding_id}/cases")
def open_case(request: Request, site: Site, me: Staff, finding_id: Id) -> Response:
    student, note = forms.whole_number(request, "student") or 0, forms.text(request, "note")
    with site.database.writing() as db:
        cases.open_case(db, finding_id, student, by=me, note=note)
    return see(f"{course_url(me.term)}/pairs/{finding_id}?saved")


@router.get("/cases/{case_id}")
def case_page(request: Request, site: Site, me: Staff, case_id: Id) -> Response:
    return page(request, "case.html", **_dossier(site, me, case_id), problem=None, note="")


@router.post("/cases/{case_id}")
def decide(request: Request, site: Site, me: Teacher, case_id: Id) -> Response:
    state, note = forms.text(request, "state"), forms.text(request, "note")
    seen = forms.whole_number(request, "version") or 0
    try:
        if state not in list(CaseState):
            raise Refusal("Choose whether to confirm, dismiss or reopen the case.")
        with site.database.writing() as db:
            cases.decide_case(db, _case(db, me, case_id), CaseState(state), seen, by=me, note=note)
    except Refusal as refusal:
        dossier = _dossier(site, me, case_id)
        return page(request, "case.html", status_of(refusal), **dossier, problem=refusal, note=note)
    return see(f"{course_url(me.term)}/cases/{case_id}?saved")


@router.get("/cases/{case_id}/evidence")
def export(request: Request, site: Site, me: Staff, case_id: Id) -> Response:
    dossier, style = _dossier(site, me, case_id), (STATIC / "style.css").read_text("utf-8")
    case = dossier["case"]
    name = f"{me.term.slug}-{case.assignment}-{case.student.user.username}.html"
    return download(name, bytes(page(request, "evidence.html", **dossier, style=style).body))


def _case(db: Session, me: Enrolment, case_id: int) -> Case:
    if not (case := cases.find_case(db, me.term_id, case_id)):
        raise HTTPException(404)
    return case


def _dossier(site: Services, me: Enrolment, case_id: int) -> dict[str, Any]:
    with site.database.reading() as db:
        case = _case(db, me, case_id)
        exhibits = [(finding, evidence_of(finding)) for finding in cases.exhibits(db, case)]
        return {"case": case, "history": cases.history(db, case), "exhibits": exhibits}


def _by_student(db: Session, me: Enrolment, slug: str) -> dict[int, Case]:
    return {case.enrolment_id: case for case in cases.cases_in(db, me.term_id) if case.assignment == slug}


def _results_page(
    request: Request, site: Services, me: Enrolment, slug: str, problem: Refusal | None = None
) -> Response:
    if slug not in me.term.rules.assignments:
        raise HTTPException(404)
    with site.database.reading() as db:
        searches = [one for one in searches_of(db, me.term_id) if one.assignment == slug]
        done = next((one for one in searches if one.done), None)
        found = findings(db, Finding.search_id == done.id) if done else []
        unread = unread_files(db, done.id) if done else []
        own = _by_student(db, me, slug)
    return page(
        request,
        "similarity.html",
        status_of(problem),
        slug=slug,
        latest=searches[0] if searches else None,
        search=done,
        pairs=[one for one in found if not one.with_reference],
        leaks=[one for one in found if one.with_reference],
        clusters=clusters_of(found),
        unread=unread,
        cases=own,
        problem=problem,
    )
