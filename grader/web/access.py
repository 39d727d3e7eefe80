"""Who may do what. Every route takes exactly one rule, a capitalized alias below, as a parameter.

Each rule for signed-in people also checks the CSRF token of a POST, so no route can forget it.
The API takes a bearer token and no cookie, so it needs none.
What somebody may not know of is "not found", not "forbidden".
"""

import secrets
from collections.abc import AsyncIterator
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Path, Request
from starlette.concurrency import run_in_threadpool

from grader.accounts.logins import find_login
from grader.accounts.people import enrolment_by_id, enrolment_of
from grader.accounts.viewing import viewed_student
from grader.intake.limits import MAX_ENTRIES, MAX_UPLOAD_BYTES, MB
from grader.notices.inbox import unread_count
from grader.scoring.schedule import schedule
from grader.settings import read_secret
from grader.store.columns import now
from grader.store.models import Enrolment, Login, Role, Submission
from grader.submissions.history import find_submission
from grader.web.site import Site

API = "/api/v1"
COOKIE = "grader_login"
MAX_FIELD_BYTES = 4 * MB

Id = Annotated[int, Path(ge=0, lt=2**31)]


class NotSignedIn(Exception):
    pass


@dataclass(frozen=True)
class AtAssignment:
    me: Enrolment
    slug: str


@dataclass(frozen=True)
class AtSubmission:
    me: Enrolment
    submission: Submission


@dataclass(frozen=True)
class AtStudent:
    me: Enrolment
    student: Enrolment


@dataclass(frozen=True)
class AtTest:
    me: Enrolment
    test: str


def is_released(me: Enrolment, slug: str) -> bool:
    release = schedule(me.term.rules, slug, group=me.lab_group).release
    return me.is_staff or release is None or release <= now()


def is_api(request: Request) -> bool:
    return f"{request.scope['path']}/".startswith(f"{API}/")


def _is_post(request: Request) -> bool:
    return request.method not in ("GET", "HEAD")


async def _anyone(request: Request) -> None:
    if _is_post(request) and request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
        raise HTTPException(403, "This form was sent from another site, so it was ignored.")


Anyone = Annotated[None, Depends(_anyone)]


def _scraper(request: Request) -> None:
    if (file := request.app.state.settings.metrics_token_file) is None:
        raise HTTPException(404)
    given = request.headers.get("authorization", "")
    if not secrets.compare_digest(given.encode(), f"Bearer {read_secret(file)}".encode()):
        raise HTTPException(403, "Send the metrics token as a bearer token.")


Scraper = Annotated[None, Depends(_scraper)]  # Prometheus, which has the metrics token


async def _signed_in(request: Request, site: Site, _: Anyone) -> AsyncIterator[Login]:
    def look_up() -> Login | None:
        with site.database.reading() as db:
            if not is_api(request):
                return find_login(db, request.cookies.get(COOKIE, ""))
            scheme, _, token = request.headers.get("authorization", "").partition(" ")
            return find_login(db, token.strip(), personal=True) if scheme.lower() == "bearer" else None

    login = request.state.login = await run_in_threadpool(look_up)
    if login is None:
        raise NotSignedIn
    with site.turns.admitted(login.user_id, post=_is_post(request)):
        if not _is_post(request):
            yield login
            return
        request.state.body_limit = MAX_UPLOAD_BYTES + 2 * MAX_FIELD_BYTES
        async with request.form(
            max_files=MAX_ENTRIES, max_fields=100_000, max_part_size=MAX_FIELD_BYTES
        ) as form:
            given = str(form.get("csrf")).encode()
            if not (is_api(request) or secrets.compare_digest(given, login.csrf_token.encode())):
                raise HTTPException(
                    403, "This form is out of date, so nothing was saved. Reload it and try again."
                )
            request.state.form = form
            yield login


SignedIn = Annotated[Login, Depends(_signed_in, scope="function")]


def _enrolled(request: Request, site: Site, login: SignedIn, course: str) -> Enrolment:
    with site.database.reading() as db:
        me = enrolment_of(db, course, login.user.username)
        if me is None or me.role is Role.DROPPED:
            raise HTTPException(404)
        student = viewed_student(db, login, me)
        request.state.viewer, me = (me, student) if student else (None, me)
        request.state.me, request.state.unread = me, unread_count(db, me.id)
    if student and _is_post(request):
        raise HTTPException(403, "Nothing was saved: viewing as a student is read-only. Stop viewing first.")
    return me


async def _member(site: Site, me: Annotated[Enrolment, Depends(_enrolled)]) -> AsyncIterator[Enrolment]:
    async with nullcontext() if me.is_staff else site.turns.turn(me.user_id):
        yield me


Member = Annotated[Enrolment, Depends(_member, scope="function")]  # of the term in the path's {course}


async def _staff(me: Member) -> Enrolment:
    if not me.is_staff:
        raise HTTPException(403, "This page is for the course's staff.")
    return me


Staff = Annotated[Enrolment, Depends(_staff)]


async def _teacher(me: Member) -> Enrolment:
    if me.role is not Role.TEACHER:
        raise HTTPException(403, "Only a teacher of this course can do this.")
    return me


Teacher = Annotated[Enrolment, Depends(_teacher)]


async def _released(me: Member, slug: str) -> AtAssignment:
    if slug not in me.term.rules.assignments or not is_released(me, slug):
        raise HTTPException(404)
    return AtAssignment(me, slug)


Released = Annotated[AtAssignment, Depends(_released)]  # {slug}; staff need not wait


def _owner_or_staff(site: Site, me: Member, submission_id: Id) -> AtSubmission:
    with site.database.reading() as db:
        submission = find_submission(db, me.term_id, submission_id)
    if submission is None or not (me.is_staff or submission.enrolment_id == me.id):
        raise HTTPException(404)
    return AtSubmission(me, submission)


OwnerOrStaff = Annotated[AtSubmission, Depends(_owner_or_staff)]  # {submission_id}


async def _staff_at_submission(_: Staff, at: OwnerOrStaff) -> AtSubmission:
    return at


StaffAtSubmission = Annotated[AtSubmission, Depends(_staff_at_submission)]  # {submission_id}


def _staff_at_student(site: Site, me: Staff, enrolment_id: Id) -> AtStudent:
    with site.database.reading() as db:
        student = enrolment_by_id(db, me.term_id, enrolment_id)
    if student is None:
        raise HTTPException(404)
    return AtStudent(me, student)


StaffAtStudent = Annotated[AtStudent, Depends(_staff_at_student)]  # {enrolment_id}


async def _staff_at_test(me: Staff, test: str) -> AtTest:
    if test not in me.term.rules.tests:
        raise HTTPException(404)
    return AtTest(me, test)


StaffAtTest = Annotated[AtTest, Depends(_staff_at_test)]  # {test}, a written one
