"""Sign-in without a password, and sample uploads. Only `grader demo` adds these routes."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, FastAPI, Form, HTTPException, Request, Response

from grader.accounts.people import find_user
from grader.demo.people import HOSTS, Person
from grader.demo.samples import KINDS, sample
from grader.intake.upload import File
from grader.store.models import Role
from grader.submissions.accept import HandIn
from grader.terms import suite_of
from grader.web import forms
from grader.web.access import Anyone, AtAssignment, Released
from grader.web.pages.account import signed_in_as
from grader.web.pages.assignment import take
from grader.web.responses import download, zipped
from grader.web.site import Site

router = APIRouter()


@dataclass(frozen=True)
class Demo:
    """What the templates show of it."""

    people: dict[Role, Person]
    samples: tuple[str, ...]


def add_demo(app: FastAPI) -> None:
    app.state.demo = Demo(HOSTS, KINDS)
    app.include_router(router)


@router.post("/demo/sign-in")
def sign_in(
    request: Request,
    site: Site,
    _: Anyone,
    role: Annotated[Role, Form()],
    target: Annotated[str, Form()] = "/",
) -> Response:
    with site.database.reading() as db:
        user = find_user(db, HOSTS[role].username) if role in HOSTS else None
    if user is None:
        raise HTTPException(404)
    return signed_in_as(request, site, user, target)


@router.get("/courses/{course}/assignments/{slug}/samples/{kind}")
def download_sample(at: Released, kind: str) -> Response:
    files = _sample(at, kind)
    return download(files[0].name, files[0].data) if len(files) == 1 else zipped(f"{kind}.zip", files)


@router.post("/courses/{course}/assignments/{slug}/samples/{kind}")
def upload_sample(request: Request, site: Site, at: Released, kind: str) -> Response:
    hand_in = HandIn(_sample(at, kind), request.state.received_at, forms.text(request, "form_id"))
    return take(request, site, at, hand_in)


def _sample(at: AtAssignment, kind: str) -> list[File]:
    if kind not in KINDS:
        raise HTTPException(404)
    return sample(suite_of(at.me.term, at.slug), kind)
