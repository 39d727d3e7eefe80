"""All of one student's work in a term as a zip. It holds what their own pages show, and no more."""

from collections.abc import Iterator

import msgspec
from sqlalchemy import select
from sqlalchemy.orm import Session, undefer

from grader.gradebook.archives import placed, zip_pieces
from grader.gradebook.comments import comments_on
from grader.gradebook.export import gradebook_table
from grader.gradebook.records import explanations, row_of
from grader.intake.upload import File
from grader.scoring.exam import describe_attempt
from grader.store.database import Database
from grader.store.models import Enrolment, Run, Submission
from grader.submissions.files import stored_files
from grader.tables.writing import as_csv


def own_work_zip(database: Database, student: Enrolment) -> Iterator[bytes]:
    return zip_pieces(_files(database, student))


def _files(database: Database, student: Enrolment) -> Iterator[File]:
    """Each upload is read in a short transaction of its own, since a download may be slow."""
    with database.reading() as db:
        row = row_of(db, student.term, student, for_staff=False)
        lines = [f"{slug}: {' '.join(words)}" for slug, words in explanations(db, student.id).items()]
        uploads = db.scalars(select(Submission.id).filter_by(enrolment_id=student.id).order_by(Submission.id))
        ids = uploads.all()
    lines += [f"Exam on {describe_attempt(attempt)}." for attempt in row.record.exams]
    yield File("standing.csv", as_csv(gradebook_table(student.term.rules, [row])))
    yield File("scores.txt", "".join(f"{line}\n" for line in lines).encode())
    for submission_id in ids:
        with database.reading() as db:
            files = _upload(db, submission_id)
        yield from files


def _upload(db: Session, submission_id: int) -> list[File]:
    upload, run = db.execute(
        select(Submission, Run)
        .join(Submission.run)
        .where(Submission.id == submission_id)
        .options(undefer(Submission.llm_log), undefer(Run.report_json))
    ).one()
    report = run.full_report()
    about = {
        "uploaded_at": upload.uploaded_at,
        "hours": upload.hours,
        "llm_log": upload.llm_log,
        "comments": [
            {"file": one.file, "line": one.line, "by": one.author.name, "at": one.at, "text": one.text}
            for one in comments_on(db, submission_id)
        ],
        "report": report and report.for_student(),
    }
    folder = f"{upload.assignment}/upload-{upload.number}"
    return [
        File(f"{folder}.json", msgspec.json.format(msgspec.json.encode(about))),
        *(File(f"{folder}/{file.name}", file.data) for file in placed(stored_files(db, submission_id))),
    ]
