"""An assignment's uploads and LLM logs as zips, made piece by piece so that no class is too large.

Each upload is read in a short transaction of its own: it never changes, and a download may be slow.
"""

import io
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session, aliased

from grader.gradebook.export import WHO, who
from grader.gradebook.records import roll, students_of
from grader.intake import names
from grader.intake.upload import File
from grader.refusal import Refusal
from grader.store.database import Database
from grader.store.models import Enrolment, Run, StoredScore, Submission, Term
from grader.submissions.files import stored_files
from grader.tables.writing import Table, as_csv
from grader.terms import require_assignment

INDEX = "__students.csv"  # `grader batch` passes over names that start so

_HAS_A_LOG = Submission.llm_log != ""
_PIECE = 256 * 1024
_LONGEST_NAME = 200  # bytes; file systems stop at 255


class _Upload(NamedTuple):
    student: Enrolment
    id: int
    number: int
    at: datetime
    verdict: str | None


def handed_in(db: Session, term_id: int) -> dict[str, tuple[int, int]]:
    """By assignment: how many students have uploaded, and how many LLM logs there are."""
    logs = func.count().filter(_HAS_A_LOG)
    rows = db.execute(
        select(Submission.assignment, func.count(Submission.enrolment_id.distinct()), logs)
        .where(Submission.enrolment_id.in_(students_of(term_id)))
        .group_by(Submission.assignment)
    )
    return {slug: (students, logs) for slug, students, logs in rows}


def submissions_zip(database: Database, term: Term, slug: str, *, latest: bool = False) -> Iterator[bytes]:
    """A folder for each student, with the upload that counts; or with the latest, if none counts yet."""
    other = aliased(Submission)
    newest = select(func.max(other.id)).where(other.enrolment_id == Enrolment.id, other.assignment == slug)
    counting = select(StoredScore.submission_id).where(
        StoredScore.enrolment_id == Enrolment.id, StoredScore.assignment == slug
    )
    choices = [query.scalar_subquery() for query in (counting, newest)]
    chosen = students_of(term.id).with_only_columns(choices[1] if latest else func.coalesce(*choices))
    uploads = _uploads(database, term, slug, Submission.id.in_(chosen.correlate(None)), "an upload")
    return zip_pieces(_files(database, term, uploads, lambda db, one: placed(stored_files(db, one.id))))


def llm_logs_zip(database: Database, term: Term, slug: str) -> Iterator[bytes]:
    """A folder for each student, with the log of every upload that had one."""

    def log(db: Session, upload: _Upload) -> list[File]:
        text = db.scalar(select(Submission.llm_log).where(Submission.id == upload.id)) or ""
        return [File(f"upload-{upload.number}.txt", text.encode())]

    uploads = _uploads(database, term, slug, _HAS_A_LOG, "an LLM log")
    return zip_pieces(_files(database, term, uploads, log))


def _uploads(
    database: Database, term: Term, slug: str, wanted: ColumnElement[bool], what: str
) -> list[_Upload]:
    require_assignment(term, slug)
    with database.reading() as db:
        rows = db.execute(
            select(
                Submission.enrolment_id, Submission.id, Submission.number, Submission.uploaded_at, Run.verdict
            )
            .join(Submission.run)
            .where(Submission.enrolment_id.in_(students_of(term.id)), Submission.assignment == slug, wanted)
        ).all()
        students = roll(db, term.id)
    if not rows:
        raise Refusal(f"There is nothing to export: no student has handed in {what} for {slug}.")
    uploads = [_Upload(students[row[0]], *row[1:]) for row in rows]
    return sorted(uploads, key=lambda one: (one.student.user.username, one.number))


def _files(
    database: Database,
    term: Term,
    uploads: Sequence[_Upload],
    read: Callable[[Session, _Upload], Iterable[File]],
) -> Iterator[File]:
    zone = term.rules.zone
    index = [
        [
            *who(one.student),
            Decimal(one.number),
            one.at.astimezone(zone).isoformat(timespec="seconds"),
            one.verdict or "not graded yet",
        ]
        for one in uploads
    ]
    yield File(INDEX, as_csv(Table([*WHO, "Upload", "Uploaded at", "Verdict"], index)))
    for upload in uploads:
        with database.reading() as db:
            files = read(db, upload)
        username = upload.student.user.username
        folder = f"@{username}" if username.startswith("__") else username
        yield from (File(f"{folder}/{file.name}", file.data) for file in files)


def placed(files: Sequence[File]) -> list[File]:
    """Under paths that stay inside their folder when unpacked, and overwrite nothing, whatever the case."""
    paths = [_inside(file.name) for file in files]
    taken = {path[:end].lower() for path in paths for end, letter in enumerate(path) if letter == "/"}
    safe = []
    for position, (path, file) in enumerate(zip(paths, files, strict=True)):
        while path.lower() in taken:
            path = f"{names.folder(path)}({position}) {names.base(path)}"
        taken.add(path.lower())
        safe.append(File(path, file.data))
    return safe


def _inside(name: str) -> str:
    path = names.tidy(name[-1000:])
    parts = [names.base(path).lstrip(".")] if names.escapes(path) else path.split("/")
    return "/".join(part.encode()[-_LONGEST_NAME:].decode(errors="ignore") or "unnamed" for part in parts)


class _Pipe(io.BytesIO):
    """Cannot seek, so zipfile only ever appends, and what it has written can be sent."""

    def tell(self) -> int:
        raise OSError

    def drain(self) -> bytes:
        written = self.getvalue()
        self.seek(0)
        self.truncate()
        return written


def zip_pieces(files: Iterable[File]) -> Iterator[bytes]:
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for file in files:
            archive.writestr(file.name, file.data)
            if pipe.getbuffer().nbytes >= _PIECE:
                yield pipe.drain()
    yield pipe.drain()
