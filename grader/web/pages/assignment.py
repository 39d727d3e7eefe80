"""An assignment: its statement, its template and its upload form."""

import secrets
from decimal import Decimal

from fastapi import APIRouter, HTTPException, Request, Response

from grader.gradebook.records import stored_score
from grader.intake.upload import File
from grader.judge.template import template_files
from grader.refusal import Refusal
from grader.regrade.setbacks import losses_of
from grader.scoring.offer import attempts_left
from grader.scoring.points import parse_points
from grader.store.columns import now
from grader.submissions.accept import HandIn, next_offer, submit
from grader.submissions.history import attempts
from grader.terms import statement_of, suite_of
from grader.web import forms
from grader.web.access import AtAssignment, Released
from grader.web.responses import course_url, page, see, status_of, zipped
from grader.web.site import Services, Site
from grader.web.statement import rendered

router = APIRouter(prefix="/courses/{course}/assignments/{slug}")


@router.get("")
def assignment(request: Request, site: Site, at: Released) -> Response:
    return _assignment_page(request, site, at)


@router.post("")
def upload(request: Request, site: Site, at: Released) -> Response:
    try:
        hand_in = handed_in(request, at, form_id=forms.text(request, "form_id"))
    except Refusal as refusal:
        return _assignment_page(request, site, at, refusal)
    return take(request, site, at, hand_in)


def handed_in(request: Request, at: AtAssignment, *, form_id: str) -> HandIn:
    policy = at.me.term.rules.assignments[at.slug]
    return HandIn(
        forms.files(request, "files"),
        at=getattr(request.state, "received_at", now()),  # a body that is no form is never read
        form_id=form_id,
        hours=_hours(forms.text(request, "hours")) if policy.ask_hours else None,
        llm_log=(forms.text(request, "llm_log").strip() or None) if policy.ask_llm_log else None,
    )


def take(request: Request, site: Services, at: AtAssignment, hand_in: HandIn) -> Response:
    """Leads to the result, or back to the form with the reason for a refusal."""
    try:
        submission_id = submit(site.database, at.me, at.slug, hand_in)
    except Refusal as refusal:
        return _assignment_page(request, site, at, refusal)
    site.workers.announce()
    return see(f"{course_url(at.me.term)}/submissions/{submission_id}")


@router.get("/template.zip")
def template(at: Released) -> Response:
    try:
        files = template_files(suite_of(at.me.term, at.slug))
    except Refusal as refusal:
        why = str(refusal) if at.me.is_staff else "The template is not available just now. Tell your teacher."
        raise HTTPException(503, why) from None
    return zipped(
        f"{at.slug}.zip", (File(f"{at.slug}/{name}", text.encode()) for name, text in files.items())
    )


def _hours(typed: str) -> Decimal | None:
    try:
        return parse_points(typed) if typed.strip() else None
    except Refusal:
        raise Refusal("Write the hours as a number, like 3 or 2.5, or leave them empty.") from None


def _assignment_page(
    request: Request, site: Services, at: AtAssignment, problem: Refusal | None = None
) -> Response:
    me, slug = at.me, at.slug
    try:
        modules, broken = [] if me.term.kept_json else list(suite_of(me.term, slug).solution), None
    except Refusal as refusal:
        modules, broken = [], refusal
    with site.database.reading() as db:
        earlier = attempts(db, me.id, slug)
        loss = losses_of(db, me).get(slug)
        offer, score = next_offer(db, me, slug, now()), stored_score(db, me.id, slug)
    return page(
        request,
        "assignment.html",
        status_of(problem),
        slug=slug,
        modules=modules,
        broken=broken,
        statement=rendered(statement_of(me.term, slug)),
        offer=offer,
        loss=loss,
        score=score,
        attempts=earlier,
        attempts_left=attempts_left(me.term.rules.assignments[slug], len(earlier)),
        form_id=secrets.token_hex(16),
        problem=problem,
        typed=request.state.form if problem else {},
    )
