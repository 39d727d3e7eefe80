"""Who is in the course, how they get their passwords, and viewing it as one of them."""

from collections import Counter
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Request, Response

from grader.accounts import invitations
from grader.accounts.changes import change_people
from grader.accounts.custody import beyond_reach
from grader.accounts.details import LABELS, Details
from grader.accounts.people import MEMBERS, enrolment_by_id, is_named, people_in
from grader.accounts.viewing import start_viewing, stop_viewing
from grader.mail.outbox import backlog
from grader.refusal import Refusal
from grader.store.models import Enrolment, Role
from grader.tables.writing import as_csv
from grader.text import folded
from grader.web import forms
from grader.web.access import Id, SignedIn, Staff, Teacher
from grader.web.password_switch import NEEDS_PASSWORDS
from grader.web.responses import course_url, download, page, see, status_of
from grader.web.site import Configured, Services, Site

router = APIRouter()

PEOPLE = "/courses/{course}/people"
PAGE_SIZE = 200


@router.get(PEOPLE)
def people(request: Request, site: Site, me: Staff) -> Response:
    return _people_page(request, site, me, None)


@router.post(PEOPLE)
def add(request: Request, site: Site, me: Teacher) -> Response:
    typed = {field: forms.text(request, field).strip() or None for field in LABELS if field != "role"}
    try:
        details = Details(forms.text(request, "username"), **typed, role=_role(request))
        with site.database.writing() as db:
            (step,) = change_people(db, me.term, [details], by=me)
            if step.kind not in ("new", "re-admitted"):
                raise Refusal(f"{step.username} is already in this course; open them in the list to edit.")
    except Refusal as refusal:
        return _people_page(request, site, me, refusal)
    return see(f"{course_url(me.term)}/people?saved&q={quote(step.username)}")


@router.post(f"{PEOPLE}/invitations", dependencies=NEEDS_PASSWORDS)
def invite(request: Request, site: Site, settings: Configured, me: Teacher) -> Response:
    """For everybody who has no password."""
    how = forms.text(request, "how")
    with site.database.writing() as db:
        newcomers = invitations.without_password(db, me.term_id)
        if how == "file":
            table = invitations.links_table(db, settings, newcomers, by=me)
            return download(f"{me.term.slug}-password-links.csv", as_csv(table))
        if how != "mail" or not settings.smtp_url:
            raise Refusal("This site sends no mail; download the links instead.")
        invitations.mail_invitations(db, me.term, [one.user for one in newcomers])
    return see(f"{course_url(me.term)}/people?saved=mail")


@router.get(PEOPLE + "/{enrolment_id}")
def person(request: Request, site: Site, me: Teacher, enrolment_id: Id) -> Response:
    return _person_page(request, site, me, _person(site, me, enrolment_id))


@router.post(PEOPLE + "/{enrolment_id}")
def edit(request: Request, site: Site, me: Teacher, enrolment_id: Id) -> Response:
    """Only what was edited is saved, so a form left open undoes nobody else's change."""
    them = _person(site, me, enrolment_id)
    edited = [field for field in LABELS if forms.text(request, field) != forms.text(request, f"was_{field}")]
    typed = {field: forms.text(request, field) for field in edited if field != "role"}
    try:
        role = _role(request) if "role" in edited else None
        if them.role is Role.DROPPED and role is None:
            role = Role.DROPPED
        with site.database.writing() as db:
            change_people(db, me.term, [Details(them.user.username, **typed, role=role)], by=me)
    except Refusal as refusal:
        return _person_page(request, site, me, them, refusal)
    return see(f"{course_url(me.term)}/people/{them.id}?saved")


@router.post(PEOPLE + "/{enrolment_id}/link", dependencies=NEEDS_PASSWORDS)
def link(request: Request, site: Site, settings: Configured, me: Teacher, enrolment_id: Id) -> Response:
    them, how, address = _person(site, me, enrolment_id), forms.text(request, "how"), None
    try:
        with site.database.writing() as db:
            if how == "show":
                address = invitations.replace_link(db, settings, them.user_id, by=me)
            elif not (
                how == "mail" and settings.smtp_url and invitations.mail_invitations(db, me.term, [them.user])
            ):
                raise Refusal("No mail can be sent to this person; pass a link on instead.")
    except Refusal as refusal:
        return _person_page(request, site, me, them, refusal)
    if address:
        return _person_page(request, site, me, them, link=address)
    return see(f"{course_url(me.term)}/people/{them.id}?saved=mail")


@router.post("/courses/{course}/view-as")
def view_as(request: Request, site: Site, me: Staff) -> Response:
    with site.database.writing() as db:
        start_viewing(db, request.state.login, forms.whole_number(request, "student") or 0, by=me)
    return see(course_url(me.term))


@router.post("/stop-viewing")
def stop(site: Site, login: SignedIn) -> Response:
    with site.database.writing() as db:
        stop_viewing(db, login)
        viewed = login.viewing_id and db.get(Enrolment, login.viewing_id)
        student = viewed and enrolment_by_id(db, viewed.term_id, viewed.id)
    return see(f"{course_url(student.term)}/people" if student else "/")


def _role(request: Request) -> Role:
    try:
        return Role(forms.text(request, "role"))
    except ValueError:
        raise Refusal("Choose a role.") from None


def _person(site: Services, me: Enrolment, enrolment_id: int) -> Enrolment:
    with site.database.reading() as db:
        if (them := enrolment_by_id(db, me.term_id, enrolment_id)) is None:
            raise HTTPException(404)
    return them


def _people_page(request: Request, site: Services, me: Enrolment, problem: Refusal | None) -> Response:
    with site.database.reading() as db:
        everybody, mail = people_in(db, me.term_id, *Role), backlog(db, me.term_id)
        newcomers = [one.user for one in everybody if one.role in MEMBERS and not one.user.password_hash]
        withheld = beyond_reach(db, me.user_id, [user.id for user in newcomers])
    query, role = request.query_params.get("q", ""), request.query_params.get("role", "")
    words = folded(query).split()
    found = [one for one in everybody if role in ("", one.role) and (not words or is_named(one.user, words))]
    found.sort(key=lambda one: (not one.is_staff, one.role is Role.DROPPED))
    return page(
        request,
        "people.html",
        status_of(problem),
        problem=problem,
        typed=request.state.form if problem else {},
        query=query,
        role=role,
        counts=Counter(one.role for one in everybody),
        roles=list(Role),
        shown=found[:PAGE_SIZE],
        more=max(0, len(found) - PAGE_SIZE),
        newcomers=newcomers,
        withheld=len(withheld),
        mail=mail,
    )


def _person_page(
    request: Request,
    site: Services,
    me: Enrolment,
    them: Enrolment,
    problem: Refusal | None = None,
    link: str | None = None,
) -> Response:
    with site.database.reading() as db:
        guarded = bool(beyond_reach(db, me.user_id, [them.user_id]))
    return page(
        request,
        "person.html",
        status_of(problem),
        them=them,
        guarded=guarded,
        roles=MEMBERS,
        problem=problem,
        typed=request.state.form if problem else {},
        link=link,
    )
