"""Signing in and out, and changing one's password."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from grader.accounts.logins import end_login, start_login
from grader.accounts.passwords import MIN_LENGTH, Throttled, authenticate, hash_password, set_password
from grader.refusal import Refusal
from grader.store.models import User
from grader.web import forms
from grader.web.access import COOKIE, Anyone, SignedIn
from grader.web.password_switch import NEEDS_PASSWORDS
from grader.web.responses import page, see
from grader.web.site import Services, Site

router = APIRouter()

Field = Annotated[str, Form()]


def signed_in_as(request: Request, site: Services, user: User, target: str, *, tls: bool = False) -> Response:
    """Follows `target` only within this site. The cookie ends with the browser: lab computers are shared."""
    with site.database.writing() as db:
        token = start_login(db, user)
    response = see(target if re.fullmatch(r"/\w[\w/.?=&%+-]*", target, re.ASCII) else "/")
    # The browser's Origin tells of TLS even behind a proxy that does not.
    secure = tls or request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    response.set_cookie(COOKIE, token, httponly=True, samesite="lax", secure=secure)
    return response


@router.get("/sign-in")
def sign_in_form(request: Request, _: Anyone, target: Annotated[str, Query(alias="next")] = "/") -> Response:
    return page(request, "sign_in.html", target=target, username="", problem=None)


@router.post("/sign-in", dependencies=NEEDS_PASSWORDS)
def sign_in(
    request: Request, site: Site, _: Anyone, username: Field = "", password: Field = "", target: Field = "/"
) -> Response:
    try:
        user = authenticate(site.database, username, password)
    except Refusal as refusal:
        status = 429 if isinstance(refusal, Throttled) else 400
        return page(request, "sign_in.html", status, target=target, username=username, problem=refusal)
    return signed_in_as(request, site, user, target)


@router.post("/sign-out")
def sign_out(site: Site, login: SignedIn) -> Response:
    with site.database.writing() as db:
        end_login(db, login)
    response = see("/sign-in")
    response.delete_cookie(COOKIE)
    return response


@router.get("/account")
def account(request: Request, _: SignedIn) -> Response:
    return page(request, "account.html", problem=None, min_length=MIN_LENGTH)


@router.post("/account", dependencies=NEEDS_PASSWORDS)
def change_password(request: Request, site: Site, login: SignedIn) -> Response:
    try:
        authenticate(site.database, login.user.username, forms.text(request, "current"))
        password_hash = hash_password(forms.text(request, "new"))
    except Refusal as refusal:
        return page(request, "account.html", 400, problem=refusal, min_length=MIN_LENGTH)
    with site.database.writing() as db:
        set_password(db, login.user_id, password_hash)
    return signed_in_as(request, site, login.user, "/account?saved")
