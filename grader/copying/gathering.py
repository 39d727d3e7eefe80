"""Collects what a search compares: every attempt in this term and earlier ones, and archives."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import and_, select
from sqlalchemy.orm import Session, contains_eager

from grader.copying.evidence import Attempt
from grader.intake.class_zip import as_folder
from grader.intake.disk import student_entries
from grader.intake.upload import File
from grader.refusal import Refusal
from grader.similarity.sources import Version, read_version, version_at
from grader.store.models import Enrolment, Role, Submission, Term, User
from grader.submissions.files import stored_files


@dataclass(frozen=True)
class Origin:
    place: str  # in words
    enrolment_id: int | None
    attempt: Attempt | None = None  # None in an archive


def gather(db: Session, term: Term, slug: str, archives: Sequence[File]) -> dict[Version, Origin]:
    """Oldest first. A person is a username, so a repeater is never paired with their own work."""
    students = and_(
        Term.course == term.course, Term.id <= term.id, Enrolment.role.in_([Role.STUDENT, Role.DROPPED])
    )
    uploads = db.scalars(
        select(Submission)
        .join(Submission.enrolment)
        .join(Enrolment.term)
        .join(Enrolment.user)
        .where(students, Submission.assignment == slug)
        .options(
            contains_eager(Submission.enrolment).options(
                contains_eager(Enrolment.user), contains_eager(Enrolment.term)
            )
        )
        .order_by(Term.id, Submission.uploaded_at, Submission.id)
    ).all()
    # Also those with no upload here, or erasing them would leave their archived code behind.
    enrolled = select(User.username, Enrolment.id).join(Enrolment.term).join(Enrolment.user)
    known = dict(db.execute(enrolled.where(students).order_by(Term.id)).all())
    found = dict(entry for archive in archives for entry in _archived(archive, known))
    firsts: dict[int, datetime] = {}
    for upload in uploads:
        student, at = upload.enrolment, upload.uploaded_at
        files, current = stored_files(db, upload.id), student.term_id == term.id
        first_at = firsts.setdefault(student.id, at)
        found[read_version(student.user.username, files, current=current)] = Origin(
            f"{student.user.name}, upload {upload.number}" + ("" if current else f" in {student.term.slug}"),
            student.id,
            Attempt(upload.id, upload.number, at, first_at, upload.on_behalf_by_id is not None),
        )
    return found


def _archived(archive: File, known: Mapping[str, int]) -> Iterator[tuple[Version, Origin]]:
    """An entry that is named after a student's username is that student's own work."""
    if not archive.name.lower().endswith(".zip"):
        yield read_version(f"/{archive.name}", [archive], current=False), Origin(archive.name, None)
        return
    with TemporaryDirectory(prefix="grader-archive-") as scratch:
        (path := Path(scratch, "archive.zip")).write_bytes(archive.data)
        try:
            with as_folder(path) as folder:
                for name, entry in _entries(folder, known).items():
                    place, own = f"{archive.name}/{name}", known.get(name.lower())
                    person = name.lower() if own else place
                    yield version_at(person, entry, current=False), Origin(place, own)
        except Refusal:
            raise Refusal(
                f"{archive.name} cannot be unpacked, or is empty. Zip an entry for each student again."
            ) from None


def _entries(folder: Path, known: Mapping[str, int]) -> dict[str, Path]:
    """Zipping a class's folder wraps the entries in it."""
    entries = student_entries(folder)
    (name, first), *others = entries.items()
    return entries if others or name.lower() in known or not first.is_dir() else _entries(first, known)
