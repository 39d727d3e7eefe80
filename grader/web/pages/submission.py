"""A submission: its result as it arrives, its code, its files, and what changed since an earlier one."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from datetime import timedelta
from itertools import islice
from typing import NamedTuple

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import StreamingResponse
from starlette.concurrency import run_in_threadpool

from grader.gradebook.comments import comments_on
from grader.gradebook.records import stored_score
from grader.intake.upload import File, Upload
from grader.operation.overview import retry_failed
from grader.operation.place import place_in_queue
from grader.refusal import Refusal
from grader.store.columns import now
from grader.submissions.files import as_code, stored_files
from grader.submissions.history import attempts, find_submission, runs_of
from grader.terms import current_fingerprints
from grader.web.access import AtSubmission, Id, OwnerOrStaff, StaffAtSubmission
from grader.web.code import changes, highlighted
from grader.web.responses import course_url, download, page, see, status_of
from grader.web.site import Services, Site

router = APIRouter(prefix="/courses/{course}/submissions/{submission_id}")

FRESH = timedelta(seconds=0.4)  # most results are in by then, which saves the waiting page and its stream
POLL_SECONDS = 2  # covers lost news
POLLS_PER_STREAM = 15  # then the browser connects again, and its access is checked again
MAX_LISTINGS = 10  # files whose code a page shows


class Draft(NamedTuple):
    """A comment that is being written."""

    file: str
    line: int
    text: str = ""


class Code(NamedTuple):
    files: list[File]
    upload: Upload


@router.get("")
async def result(request: Request, site: Site, at: OwnerOrStaff, file: str = "", line: int = 0) -> Response:
    run, code = at.submission.run, None
    if not run.finished_at and (left := min(FRESH, run.queued_at + FRESH - now())) > timedelta():
        with site.results.watch(run.submission_id) as news, suppress(TimeoutError):
            if await site.is_waiting(run.submission_id):
                code = await run_in_threadpool(_prepared_code, site, at)
                await asyncio.wait_for(news.wait(), left.total_seconds())
    draft = Draft(file, line) if at.me.is_staff else None
    return await run_in_threadpool(submission_page, request, site, at, draft, code=code)


def _prepared_code(site: Services, at: AtSubmission) -> Code:
    """Reading and colouring it can take as long as grading it, so they are done meanwhile."""
    with site.database.reading() as db:
        files = stored_files(db, at.submission.id)
    upload = as_code(at.me.term, at.submission.assignment, files)
    for source in islice(upload.sources.values(), MAX_LISTINGS):
        highlighted(source.text)
    return Code(files, upload)


def submission_page(
    request: Request,
    site: Services,
    at: AtSubmission,
    draft: Draft | None,
    problem: Refusal | None = None,
    code: Code | None = None,
) -> Response:
    me, submission, slug = at.me, at.submission, at.submission.assignment
    with site.database.reading() as db:
        if not submission.run.finished_at:  # it may have by now
            submission = find_submission(db, me.term_id, submission.id) or submission
        files, upload = code or (stored_files(db, submission.id), None)
        score = stored_score(db, submission.enrolment_id, slug)
        earlier = attempts(db, submission.enrolment_id, slug)
        comments = comments_on(db, submission.id)
        runs = runs_of(db, submission.id) if me.is_staff else []
        current = current_fingerprints(db, me.term_id).get(slug) if me.is_staff else None
        place = None if submission.run.finished_at else place_in_queue(db, submission.run.id)
    report = submission.run.full_report()
    return page(
        request,
        "submission.html",
        status_of(problem),
        submission=submission,
        report=report if me.is_staff else report and report.for_student(),
        files=files,
        upload=(upload or as_code(me.term, slug, files)) if submission.run.finished_at else None,
        max_listings=MAX_LISTINGS,
        score=score,
        attempts=earlier,
        runs=runs,
        current_checks=current,
        comments=comments,
        place=place,
        draft=draft,
        problem=problem,
    )


@router.get("/events")
async def events(site: Site, at: OwnerOrStaff) -> Response:
    """Tells the place in the queue, then that the result is in. Only the page itself shows a report."""

    def place() -> str:
        with site.database.reading() as db:
            return place_in_queue(db, at.submission.run.id)

    async def stream() -> AsyncIterator[str]:
        with site.results.watch(at.submission.id) as news:
            for _ in range(POLLS_PER_STREAM):
                news.clear()
                if not await site.is_waiting(at.submission.id):
                    yield "data: finished\n\n"
                    return
                yield "retry: 500\n\n"
                try:
                    await asyncio.wait_for(news.wait(), POLL_SECONDS)
                except TimeoutError:
                    yield f"event: place\ndata: {await run_in_threadpool(place)}\n\n"

    return StreamingResponse(stream(), media_type="text/event-stream", headers={"x-accel-buffering": "no"})


@router.get("/diff")
def diff(request: Request, site: Site, at: OwnerOrStaff, since: int | None = None) -> Response:
    """`since` is the number of another attempt; by default, the one before."""
    new, slug = at.submission, at.submission.assignment
    with site.database.reading() as db:
        others = {one.number: one for one in attempts(db, new.enrolment_id, slug) if one.id != new.id}
        if (old := others.get(since or new.number - 1)) is None:
            raise HTTPException(404)
        both = [stored_files(db, one.id) for one in (old, new)]
    before, after = (as_code(at.me.term, slug, files).sources for files in both)
    return page(request, "diff.html", submission=new, old=old, others=others, changes=changes(before, after))


@router.get("/files/{position}")
def file_as_handed_in(site: Site, at: OwnerOrStaff, position: Id) -> Response:
    with site.database.reading() as db:
        return _one_of(stored_files(db, at.submission.id), position)


@router.get("/contents/{position}")
def file_from_archive(site: Site, at: OwnerOrStaff, position: Id) -> Response:
    with site.database.reading() as db:
        files = stored_files(db, at.submission.id)
    return _one_of(as_code(at.me.term, at.submission.assignment, files).contents, position)


@router.post("/retry")
def retry(site: Site, at: StaffAtSubmission) -> Response:
    with site.database.writing() as db:
        retry_failed(db, at.me, [at.submission.run.id])
    site.workers.announce()
    return see(f"{course_url(at.me.term)}/submissions/{at.submission.id}")


def _one_of(files: Sequence[File], position: int) -> Response:
    if position >= len(files):
        raise HTTPException(404)
    return download(files[position].name, files[position].data)
