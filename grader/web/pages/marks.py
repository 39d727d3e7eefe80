"""One cell of the gradebook: its arithmetic, uploads and history, and the forms that change it."""

import secrets

from fastapi import APIRouter, HTTPException, Request, Response

from grader.course.moments import last_instant
from grader.gradebook.marks import Change, MarkKey, Value, change_marks, history, load_marks
from grader.gradebook.records import stored_score
from grader.refusal import Refusal
from grader.scoring.points import parse_points
from grader.scoring.schedule import schedule
from grader.store.models import MarkKind
from grader.submissions.accept import HandIn
from grader.submissions.history import attempts
from grader.submissions.on_behalf import submit_on_behalf
from grader.web import forms
from grader.web.access import AtStudent, StaffAtStudent
from grader.web.responses import course_url, page, see, status_of
from grader.web.site import Services, Site

router = APIRouter(prefix="/courses/{course}/students/{enrolment_id}/{slug}")


@router.get("")
def cell(request: Request, site: Site, at: StaffAtStudent, slug: str) -> Response:
    if slug in at.me.term.rules.tests:
        return see(f"{course_url(at.me.term)}/tests/{slug}?student={at.student.id}#mark-{at.student.id}")
    return _cell_page(request, site, at, slug)


@router.post("")
def set_mark(request: Request, site: Site, at: StaffAtStudent, slug: str) -> Response:
    try:
        if (name := forms.text(request, "kind")) not in list(MarkKind):
            raise Refusal("The form could not be read. Reload the page and try again.")
        kind = MarkKind(name)
        key = MarkKey(at.student.id, slug, kind, forms.text(request, "part") if kind is MarkKind.PART else "")
        value = None if forms.text(request, "remove") else _value(request, at, kind)
        with site.database.writing() as db:
            change = Change(key, value, forms.whole_number(request, "seen"))
            change_marks(db, at.me.term, [change], by=at.me, reason=forms.text(request, "reason"))
    except Refusal as refusal:
        return _cell_page(request, site, at, slug, refusal)
    return see(f"{course_url(at.me.term)}/students/{at.student.id}/{slug}?saved")


@router.post("/upload")
def upload_on_behalf(request: Request, site: Site, at: StaffAtStudent, slug: str) -> Response:
    if slug not in at.me.term.rules.assignments:
        raise HTTPException(404)
    try:
        when = last_instant(forms.moment(request, "at"), at.me.term.rules.zone)
        hand_in = HandIn(forms.files(request, "files"), when, f"{forms.text(request, 'form_id')} {when}")
        submission_id = submit_on_behalf(
            site.database, at.student, slug, hand_in, by=at.me, reason=forms.text(request, "reason")
        )
    except Refusal as refusal:
        return _cell_page(request, site, at, slug, refusal)
    site.workers.announce()
    return see(f"{course_url(at.me.term)}/submissions/{submission_id}")


def _value(request: Request, at: AtStudent, kind: MarkKind) -> Value:
    if kind is MarkKind.EXCUSED:
        return Value()
    if kind is MarkKind.EXTENSION:
        return Value(until=last_instant(forms.moment(request, "until"), at.me.term.rules.zone))
    return Value(
        parse_points(forms.text(request, "points")),
        passed=bool(forms.text(request, "passed")) if kind is MarkKind.OVERRIDE else None,
        shown_on=forms.day(request, "shown_on") if kind is MarkKind.BONUS else None,
    )


def _cell_page(
    request: Request, site: Services, at: AtStudent, slug: str, problem: Refusal | None = None
) -> Response:
    student, rules = at.student, at.me.term.rules
    if slug not in rules.assignments:
        raise HTTPException(404)
    with site.database.reading() as db:
        marks = load_marks(db, student.term_id, [student.id], [slug])
        return page(
            request,
            "cell.html",
            status_of(problem),
            student=student,
            slug=slug,
            usual=schedule(rules, slug, group=student.lab_group),
            score=stored_score(db, student.id, slug),
            attempts=attempts(db, student.id, slug),
            marks={(key.kind.value, key.part): mark for key, mark in marks.items()},
            history=history(db, student.id, slug),
            form_id=secrets.token_hex(16),
            problem=problem,
            typed=request.state.form if problem else {},
        )
