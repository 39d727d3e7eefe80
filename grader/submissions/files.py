"""A submission's files, as handed in and as code."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.intake.read import read_upload
from grader.intake.upload import File, Upload
from grader.refusal import Refusal
from grader.store.models import SubmittedFile, Term
from grader.terms import wanted_of


def stored_files(db: Session, submission_id: int) -> list[File]:
    rows = db.execute(
        select(SubmittedFile.name, SubmittedFile.data)
        .where(SubmittedFile.submission_id == submission_id)
        .order_by(SubmittedFile.position)
    )
    return [File(name, data) for name, data in rows]


def as_code(term: Term, slug: str, files: Sequence[File]) -> Upload:
    """If the assignment no longer reads these files, they have no code to show, and are still there."""
    try:
        return read_upload(files, wanted_of(term, slug))
    except Refusal:
        return Upload(files={}, sources={}, homes={}, contents=files)
