"""Adds and deletes comments on lines of code. The submission's page shows them."""

from fastapi import APIRouter, Request, Response

from grader.gradebook.comments import add_comment, delete_comment
from grader.refusal import Refusal
from grader.submissions.files import as_code, stored_files
from grader.web import forms
from grader.web.access import StaffAtSubmission
from grader.web.pages.submission import Draft, submission_page
from grader.web.responses import course_url, see
from grader.web.site import Site

router = APIRouter(prefix="/courses/{course}/submissions/{submission_id}/comments")


@router.post("")
def comment(request: Request, site: Site, at: StaffAtSubmission) -> Response:
    me, submission = at.me, at.submission
    draft = Draft(
        forms.text(request, "file"), forms.whole_number(request, "line") or 0, forms.text(request, "text")
    )
    with site.database.reading() as db:
        files = stored_files(db, submission.id)
    code = as_code(me.term, submission.assignment, files)
    try:
        with site.database.writing() as db:
            comment_id = add_comment(db, submission, code, *draft, by=me).id
    except Refusal as refusal:
        return submission_page(request, site, at, draft, refusal)
    return see(f"{course_url(me.term)}/submissions/{submission.id}#comment-{comment_id}")


@router.post("/delete")
def delete(request: Request, site: Site, at: StaffAtSubmission) -> Response:
    with site.database.writing() as db:
        delete_comment(db, at.submission, forms.whole_number(request, "comment") or 0, by=at.me)
    return see(f"{course_url(at.me.term)}/submissions/{at.submission.id}")
