"""The trip to the single sign-on provider and back.

It starts with a link, since the content policy lets no form lead to another site.
"""

from typing import Annotated
from urllib.parse import quote, unquote

from fastapi import APIRouter, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from grader.accounts.tokens import hashed, new_token
from grader.refusal import Refusal
from grader.settings import Settings
from grader.sign_on import provider
from grader.sign_on.binding import account_of
from grader.sign_on.provider import CALLBACK, Attempt, SignOnFailed, Vouched
from grader.web.access import Anyone
from grader.web.pages.account import signed_in_as
from grader.web.responses import page, see
from grader.web.site import Configured, Site

router = APIRouter()

ATTEMPT_SECONDS = 30 * 60
MAX_TARGET = 2000  # it has to fit in a cookie


@router.get("/sign-on")
async def set_out(
    request: Request, settings: Configured, _: Anyone, target: Annotated[str, Query(alias="next")] = "/"
) -> Response:
    _require_provider(settings)
    attempt = Attempt(new_token())
    try:
        response = see(await provider.authorization_url(settings, attempt))
    except SignOnFailed as failure:
        return _failure_page(request, failure, target)
    kept = quote(target, safe="")
    response.set_cookie(
        _cookie(attempt.state),
        f"{attempt.secret}.{kept if len(kept) <= MAX_TARGET else ''}",
        max_age=ATTEMPT_SECONDS,
        path=CALLBACK,
        httponly=True,
        samesite="lax",
        secure=settings.address.startswith("https:"),
    )
    return response


@router.get(CALLBACK)
async def come_back(
    request: Request,
    site: Site,
    settings: Configured,
    _: Anyone,
    state: str = "",
    code: str = "",
    error: str = "",
    error_description: str = "",
) -> Response:
    _require_provider(settings)
    secret, _dot, kept = request.cookies.get(_cookie(state), "").partition(".")
    attempt, target = Attempt(secret), unquote(kept) or "/"

    def admit(person: Vouched) -> Response:
        with site.database.writing() as db:
            user = account_of(db, person, *settings.oidc_match)
        return signed_in_as(request, site, user, target, tls=settings.address.startswith("https:"))

    try:
        # A refusal grants nothing, so it needs no state, and some providers send it with none.
        if error:
            raise provider.failure_for(error, error_description)
        if not (secret and code and state == attempt.state):
            raise provider.stale()
        response = await run_in_threadpool(admit, await provider.redeem(settings, attempt, code))
    except SignOnFailed as failure:
        response = _failure_page(request, failure, target)
    response.delete_cookie(_cookie(state), path=CALLBACK)
    return response


def _require_provider(settings: Settings) -> None:
    if not settings.oidc_issuer:
        raise Refusal("This site has no single sign-on. Sign in with your password.")


def _cookie(state: str) -> str:
    """One for each attempt, so that two tabs do not spoil each other's."""
    return f"grader_sign_on_{hashed(state)[:12]}"


def _failure_page(request: Request, failure: SignOnFailed, target: str) -> Response:
    return page(request, "sign_on_failed.html", failure.status, failure=failure, target=target)
