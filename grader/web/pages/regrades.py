"""Regrades, which TAs preview and teachers apply; and a course's edited files, which teachers apply."""

from fastapi import APIRouter, HTTPException, Request, Response

from grader.refusal import Refusal
from grader.regrade import runs
from grader.regrade.edits import apply_edits, preview_edits, read_edits
from grader.regrade.outcome import apply_regrade, changes_made, undo_regrade
from grader.regrade.preview import preview, preview_undo
from grader.regrade.selection import VERDICTS, Selection, lab_groups, older_results
from grader.store.models import Enrolment, Regrade, RegradeState, Role
from grader.terms import current_fingerprints
from grader.web import forms
from grader.web.access import Id, Staff, Teacher
from grader.web.responses import course_url, page, see, status_of
from grader.web.site import Services, Site

router = APIRouter(prefix="/courses/{course}")

EVERY_ASSIGNMENT = "*"


@router.get("/regrades")
def regrades(request: Request, site: Site, me: Staff) -> Response:
    return _list_page(request, site, me)


@router.post("/regrades")
def start(request: Request, site: Site, me: Staff) -> Response:
    slug, group, verdict = (forms.text(request, name) for name in ("assignment", "group", "verdict"))
    selection = Selection(
        assignments=() if slug == EVERY_ASSIGNMENT else (slug,),
        usernames=tuple(forms.text(request, "students").replace(",", " ").split()),
        groups=(group,) if group else (),
        verdicts=(verdict,) if verdict else (),
        older=bool(forms.text(request, "older")),
    )
    try:
        regrade = runs.start_regrade(site.database, me.term, selection, me.user_id)
    except Refusal as refusal:
        return _list_page(request, site, me, refusal)
    site.workers.announce()
    return _see(me, regrade)


@router.get("/regrades/{regrade_id}")
def regrade(request: Request, site: Site, me: Staff, regrade_id: Id) -> Response:
    return _regrade_page(request, site, me, regrade_id)


@router.post("/regrades/{regrade_id}/runs")
def steer(request: Request, site: Site, me: Staff, regrade_id: Id) -> Response:
    regrade, action = found_regrade(site, me, regrade_id), forms.text(request, "action")
    try:
        steer_regrade(site, me, regrade, action)
    except Refusal as refusal:
        return _regrade_page(request, site, me, regrade_id, refusal)
    return _see(me, regrade)


@router.post("/regrades/{regrade_id}/scores")
def decide(request: Request, site: Site, me: Teacher, regrade_id: Id) -> Response:
    regrade, action = found_regrade(site, me, regrade_id), forms.text(request, "action")
    reason = forms.text(request, "reason")
    try:
        with site.database.writing() as db:
            if action == "undo":
                undo_regrade(db, me.term, regrade_id, me.user_id, reason=reason)
            elif action in ("raise", "lower"):
                apply_regrade(db, me.term, regrade_id, me.user_id, lower=action == "lower", reason=reason)
            else:
                raise Refusal("Choose whether scores may fall.")
    except Refusal as refusal:
        return _regrade_page(request, site, me, regrade_id, refusal)
    return _see(me, regrade)


@router.get("/rules")
def rules(request: Request, site: Site, me: Teacher) -> Response:
    return _rules_page(request, site, me)


@router.post("/rules")
def apply_rules(request: Request, site: Site, me: Teacher) -> Response:
    try:
        edits = read_edits(me.term)
        with site.database.writing() as db:
            apply_edits(db, edits, forms.text(request, "seen"), me.user_id)
    except Refusal as refusal:
        return _rules_page(request, site, me, refusal)
    site.workers.announce()
    return see(f"{course_url(me.term)}/rules?saved")


def _see(me: Enrolment, regrade: Regrade) -> Response:
    return see(f"{course_url(me.term)}/regrades/{regrade.id}")


def steer_regrade(site: Services, me: Enrolment, regrade: Regrade, action: str) -> None:
    if action == "resume":
        runs.resume_regrade(site.database, me.term, regrade.id)
        site.workers.announce()
    elif action == "pause":
        with site.database.writing() as db:
            runs.pause_regrade(db, regrade.id)
    elif action == "discard" and _may_discard(me, regrade):
        with site.database.writing() as db:
            runs.discard_regrade(db, regrade.id)
    else:
        raise Refusal(
            "You can pause or resume this regrade. A teacher, or whoever started it, can discard it."
        )


def found_regrade(site: Services, me: Enrolment, regrade_id: int) -> Regrade:
    with site.database.reading() as db:
        try:
            return runs.find_regrade(db, me.term, regrade_id)
        except Refusal:
            raise HTTPException(404) from None


def _may_discard(me: Enrolment, regrade: Regrade) -> bool:
    return me.role is Role.TEACHER or regrade.started_by_id == me.user_id


def _list_page(request: Request, site: Services, me: Enrolment, problem: Refusal | None = None) -> Response:
    with site.database.reading() as db:
        return page(
            request,
            "regrades.html",
            status_of(problem),
            regrades=runs.list_regrades(db, me.term),
            older=older_results(db, me.term, current_fingerprints(db, me.term_id)),
            groups=lab_groups(db, me.term_id),
            verdicts=VERDICTS,
            problem=problem,
            typed=request.state.form if problem else request.query_params,
        )


def _regrade_page(
    request: Request, site: Services, me: Enrolment, regrade_id: int, problem: Refusal | None = None
) -> Response:
    regrade, both, undoing = found_regrade(site, me, regrade_id), None, None
    with site.database.reading() as db:
        so_far = runs.progress(db, regrade_id)
        if regrade.state is RegradeState.OPEN and so_far.finished and not so_far.outdated:
            both = preview(db, me.term, regrade_id)
        elif regrade.state is RegradeState.APPLIED and "undo" in request.query_params:
            try:
                undoing = preview_undo(db, me.term, regrade)
            except Refusal as refusal:
                problem = refusal
        return page(
            request,
            "regrade.html",
            status_of(problem),
            regrade=regrade,
            so_far=so_far,
            both=both,
            undoing=undoing,
            changes=changes_made(db, regrade) if regrade.applied_at else [],
            may_discard=_may_discard(me, regrade),
            problem=problem,
        )


def _rules_page(request: Request, site: Services, me: Enrolment, problem: Refusal | None = None) -> Response:
    status = status_of(problem)
    try:
        edits = read_edits(me.term)
    except Refusal as broken:
        return page(request, "rules.html", status, broken=broken, problem=None)
    with site.database.reading() as db:
        effects = preview_edits(db, edits)
    return page(request, "rules.html", status, broken=None, edits=edits, effects=effects, problem=problem)
