"""Uploads and their results."""

import asyncio
import secrets
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any

import msgspec
from fastapi import HTTPException, Query, Request
from starlette.concurrency import run_in_threadpool

from grader.gradebook.records import stored_score
from grader.judge.report import Verdict
from grader.operation.place import place_in_queue
from grader.store import models
from grader.store.models import Enrolment, RunState
from grader.submissions.accept import submit
from grader.submissions.history import attempts, find_submission
from grader.web import forms
from grader.web.access import OwnerOrStaff, Released, StaffAtStudent
from grader.web.api.conventions import Page, Paged, Shape, api_router
from grader.web.api.courses import Score
from grader.web.pages.assignment import handed_in
from grader.web.pages.submission import POLL_SECONDS
from grader.web.site import Services, Site

router = api_router("Submissions", "/courses/{course}")

# Described by hand: FastAPI would read a declared form before finding out who sent it.
_FIELDS = {
    "files": {"type": "array", "items": {"type": "string", "format": "binary"}},
    "request_id": {
        "type": "string",
        "description": "Any text. Sending the same upload with it again returns the first submission.",
    },
    "hours": {"type": "string", "description": "Hours spent, where the assignment asks."},
    "llm_log": {"type": "string", "description": "The conversation with an LLM, where it asks."},
}
_FORM = {"multipart/form-data": {"schema": {"type": "object", "properties": _FIELDS, "required": ["files"]}}}


class Submission(Shape):
    id: int
    enrolment_id: int
    assignment: str
    number: int
    """From 1, for each student and assignment."""
    uploaded_at: datetime
    state: RunState
    """It ends as `done`, or by a fault of the grader as `failed`."""
    verdict: Verdict | None


class Result(Submission):
    place: str | None
    """While it waits: where it is in the queue, in words."""
    score: Score | None
    """Of the assignment, which the best upload decides."""
    report: dict[str, Any] | None


@router.post(
    "/assignments/{slug}/submissions",
    status_code=201,
    openapi_extra={"requestBody": {"required": True, "content": _FORM}},
)
def upload(request: Request, site: Site, at: Released) -> Result:
    """Hands in the caller's files. The answer comes once they are stored, without waiting for the verdict."""
    request_id = forms.text(request, "request_id") or secrets.token_hex()
    hand_in = handed_in(request, at, form_id=f"{at.slug} {request_id}")
    submission_id = submit(site.database, at.me, at.slug, hand_in)
    site.workers.announce()
    return _result(site, at.me, submission_id)


@router.get("/assignments/{slug}/submissions")
def list_own_submissions(site: Site, at: Released, window: Paged) -> Page[Submission]:
    """The caller's uploads, newest first."""
    with site.database.reading() as db:
        return window.of(attempts(db, at.me.id, at.slug), _submission)


@router.get("/students/{enrolment_id}/assignments/{slug}/submissions")
def list_submissions(site: Site, at: StaffAtStudent, slug: str, window: Paged) -> Page[Submission]:
    """For staff: a student's uploads, newest first."""
    if slug not in at.me.term.rules.assignments:
        raise HTTPException(404)
    with site.database.reading() as db:
        return window.of(attempts(db, at.student.id, slug), _submission)


@router.get("/submissions/{submission_id}")
async def get_result(
    site: Site,
    at: OwnerOrStaff,
    wait: Annotated[int, Query(ge=0, le=30, description="Seconds to wait for the result, at most.")] = 0,
) -> Result:
    """For its owner and for staff. Only staff get the details of hidden cases."""
    with site.results.watch(at.submission.id) as news, suppress(TimeoutError):
        async with asyncio.timeout(wait):
            while wait and await site.is_waiting(at.submission.id):
                with suppress(TimeoutError):
                    await asyncio.wait_for(news.wait(), POLL_SECONDS)
                news.clear()
    return await run_in_threadpool(_result, site, at.me, at.submission.id)


def _submission(one: models.Submission) -> Submission:
    return Submission(
        id=one.id,
        enrolment_id=one.enrolment_id,
        assignment=one.assignment,
        number=one.number,
        uploaded_at=one.uploaded_at,
        state=one.run.state,
        verdict=one.run.verdict,
    )


def _result(site: Services, me: Enrolment, submission_id: int) -> Result:
    with site.database.reading() as db:
        if (one := find_submission(db, me.term_id, submission_id)) is None:  # its student was just erased
            raise HTTPException(404)
        submission, report = _submission(one), one.run.full_report()
        score = stored_score(db, one.enrolment_id, one.assignment)
        return Result(
            **dict(submission),
            place=None if one.run.finished_at else place_in_queue(db, one.run.id),
            score=Score.model_validate(score) if score else None,
            report=msgspec.to_builtins(report if me.is_staff else report and report.for_student()),
        )
