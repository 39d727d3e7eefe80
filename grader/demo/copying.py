"""A copied pair, for an assignment whose reference folder has one in demo/, with its search and a case."""

from collections.abc import Collection

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from grader.copying.cases import open_case
from grader.copying.findings import examine, store_outcome
from grader.copying.gathering import gather
from grader.course.course import Course
from grader.demo.samples import as_files
from grader.jobs.queue import outcome
from grader.judge.judge import Judge
from grader.judge.report import Verdict
from grader.store.models import Enrolment, Finding, Run, Search, Submission, SubmittedFile, Term
from grader.terms import suite_of


def add_copied_pair(
    db: Session, judge: Judge, term: Term, course: Course, classmates: Collection[Enrolment], ta: Enrolment
) -> None:
    """An early and a late passing upload get the pair's code, which is really graded and really compared."""
    for slug, assignment in course.assignments.items():
        if not (folder := assignment.reference_folder / "demo").is_dir():
            continue
        passing = db.scalars(
            select(Submission)
            .join(Submission.run)
            .where(Submission.assignment == slug, Run.verdict == Verdict.PASSED)
            .where(Submission.enrolment_id.in_([one.id for one in classmates]))
            .order_by(Submission.uploaded_at)
        ).all()
        if len(passing) < 2:
            continue
        suite, copy = suite_of(term, slug), passing[len(passing) * 3 // 4]
        for upload, name in ((passing[0], "original.py"), (copy, "copied.py")):
            (file,) = as_files(dict.fromkeys(suite.solution, (folder / name).read_text("utf-8")))
            result = outcome(judge.grade(suite, suite.read([file]), term.seed), suite.fingerprint(term.seed))
            graded = result | {"finished_at": upload.uploaded_at}
            db.execute(update(Run).filter_by(submission_id=upload.id).values(graded))
            db.execute(update(SubmittedFile).filter_by(submission_id=upload.id).values(data=file.data))
        db.add(search := Search(term_id=term.id, assignment=slug, started_by_id=ta.user_id))
        db.flush()
        store_outcome(db, search, examine(suite, gather(db, term, slug, ())))
        found = select(Finding.id).filter_by(search_id=search.id, a_id=passing[0].enrolment_id)
        if pair := db.scalar(found.filter_by(b_id=copy.enrolment_id)):
            note = "The same unusual steps throughout, under other names. Could not explain them in the lab."
            open_case(db, pair, copy.enrolment_id, by=ta, note=note)
