"""One's own tokens for the terminal client and the API."""

from fastapi import APIRouter, Request, Response

from grader.accounts.personal_tokens import LIFETIME, MAX_LABEL, issue_token, revoke_token, tokens_of
from grader.refusal import Refusal
from grader.store.models import Login
from grader.web import forms
from grader.web.access import SignedIn
from grader.web.responses import page, see, status_of
from grader.web.site import Services, Site

router = APIRouter(prefix="/account/tokens")


@router.get("")
def tokens(request: Request, site: Site, login: SignedIn) -> Response:
    return _tokens_page(request, site, login)


@router.post("")
def issue(request: Request, site: Site, login: SignedIn) -> Response:
    try:
        with site.database.writing() as db:
            token = issue_token(db, login.user_id, forms.text(request, "label"))
    except Refusal as refusal:
        return _tokens_page(request, site, login, problem=refusal)
    return _tokens_page(request, site, login, token)


@router.post("/revoke")
def revoke(request: Request, site: Site, login: SignedIn) -> Response:
    with site.database.writing() as db:
        revoke_token(db, login.user_id, forms.text(request, "token_hash"))
    return see("/account/tokens?saved")


def _tokens_page(
    request: Request, site: Services, login: Login, fresh: str | None = None, problem: Refusal | None = None
) -> Response:
    with site.database.reading() as db:
        own = tokens_of(db, login.user_id)
    return page(
        request,
        "tokens.html",
        status_of(problem),
        tokens=own,
        fresh=fresh,
        origin=request.headers.get("origin") or str(request.base_url).rstrip("/"),
        problem=problem,
        lifetime=LIFETIME,
        max_label=MAX_LABEL,
    )
