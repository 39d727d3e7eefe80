"""Asking for a password link, and using one."""

from fastapi import APIRouter, BackgroundTasks, Request, Response

from grader.accounts.invitations import mail_reset
from grader.accounts.links import DeadLink, link_owner, use_link
from grader.accounts.passwords import MIN_LENGTH, hash_password
from grader.refusal import Refusal
from grader.web.access import Anyone
from grader.web.pages.account import Field, signed_in_as
from grader.web.password_switch import NEEDS_PASSWORDS
from grader.web.responses import page, see, status_of
from grader.web.site import Configured, Services, Site

router = APIRouter(prefix="/password", dependencies=NEEDS_PASSWORDS)


@router.get("")
def ask_form(request: Request, _: Anyone) -> Response:
    return page(request, "password_reset.html", problem=None)


@router.post("")
def ask(site: Site, settings: Configured, later: BackgroundTasks, _: Anyone, who: Field = "") -> Response:
    """The account is looked up after the answer has left, so its timing does not tell if there is one."""

    def write() -> None:
        with site.database.writing() as db:
            mail_reset(db, who[:300])

    if settings.smtp_url:
        later.add_task(write)
    return see("/password?saved")


@router.get("/{token}")
def link_form(request: Request, site: Site, _: Anyone, token: str) -> Response:
    return _link_page(request, site, token, None)


@router.post("/{token}")
def choose(request: Request, site: Site, _: Anyone, token: str, new: Field = "") -> Response:
    try:
        with site.database.reading() as db:
            link_owner(db, token)  # before the slow hash
        password_hash = hash_password(new)
        with site.database.writing() as db:
            user = use_link(db, token, password_hash)
    except Refusal as refusal:
        return _link_page(request, site, token, refusal)
    return signed_in_as(request, site, user, "/")


def _link_page(request: Request, site: Services, token: str, problem: Refusal | None) -> Response:
    try:
        with site.database.reading() as db:
            user = link_owner(db, token)
    except DeadLink as dead:
        return page(request, "password_reset.html", 410, problem=dead)
    status = status_of(problem)
    return page(request, "password_link.html", status, user=user, problem=problem, min_length=MIN_LENGTH)
