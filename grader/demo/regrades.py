"""A hole in a check that has just been mended, and an edit of course.toml that waits to be applied."""

import re
import shutil
from datetime import date, timedelta
from pathlib import Path

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from grader.course.course import COURSE_FILE, Course, load_course
from grader.demo.samples import as_files
from grader.judge.report import Verdict
from grader.store.models import Enrolment, Run, Submission, SubmittedFile, Term
from grader.terms import course_folder, suite_of

THROUGH_THE_HOLE = 4  # one passing upload in so many


def add_older_checks(db: Session, term: Term) -> None:
    """In the first assignment, some uploads that passed have a mistake which the present checks catch."""
    slug = next(iter(term.rules.assignments))
    uploads = select(Submission.id).join(Submission.enrolment)
    uploads = uploads.where(Enrolment.term_id == term.id, Submission.assignment == slug)
    db.execute(update(Run).where(Run.submission_id.in_(uploads)).values(fingerprint="older checks"))
    passing = db.scalars(
        uploads.join(Submission.run).where(Run.verdict == Verdict.PASSED).order_by(Submission.id)
    )
    if lucky := passing.all()[::THROUGH_THE_HOLE]:
        suite = suite_of(term, slug)
        required = {check.function for check in suite.checks if check.required}
        mistake = next((one for one in suite.mistakes if one.function in required and not one.slow), None)
        if mistake is None:
            return
        for position, file in enumerate(as_files(suite.spoiled(mistake))):
            theirs = SubmittedFile.submission_id.in_(lucky) & (SubmittedFile.position == position)
            db.execute(update(SubmittedFile).where(theirs).values(data=file.data))


def add_edited_files(db: Session, term: Term, course: Course, group: str) -> None:
    """Gives the term its own copy of the files, with its dates, in which a lab group gets another week."""
    root = Path(str(db.get_bind().engine.url.database)).with_name("courses")
    for half in ("assignments", "reference"):
        shutil.copytree(course.root / half / course.name, root / half / course.name)
    term.root = str(root)
    file = course_folder(term) / COURSE_FILE
    slug = list(course.assignments)[:2][-1]  # being late with the very first may cost nothing
    releases = [rules.assignments[slug].release for rules in (term.rules, load_course(file.parent).rules)]
    shift = releases[0] - releases[1] if releases[0] and releases[1] else timedelta()
    text = re.sub(r"\d{4}-\d\d-\d\d", lambda day: str(date.fromisoformat(day[0]) + shift), file.read_text())
    text = re.sub(r"(?m)^term = .*", f'term = "{term.rules.term}"', text)
    file.write_text(text + f"\n[assignments.{slug}.groups]\n{group} = {{ shift_days = 7 }}\n")
