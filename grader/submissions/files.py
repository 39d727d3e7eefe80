"""A submission's files, as handed in and as code."""

from collections.abc import Sequence

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from grader.intake.read import read_upload
from grader.intake.upload import File, Upload
from grader.refusal import Refusal
from grader.store.models import SubmittedFile, Term
from grader.terms import wanted_of

_files = (
    select(SubmittedFile.name, SubmittedFile.data)
    .where(SubmittedFile.submission_id == bindparam("submission"))
    .order_by(SubmittedFile.position)
)


def stored_files(db: Session, submission_id: int) -> list[File]:
    return [File(name, data) for name, data in db.execute(_files, {"submission": submission_id})]


def as_code(term: Term, slug: str, files: Sequence[File]) -> Upload:
    """If the assignment no longer reads these files, they have no code to show, and are still there."""
    try:
        return read_upload(files, wanted_of(term, slug))
    except Refusal:
        return Upload(files={}, sources={}, homes={}, contents=files)
