"""A copy of the bundled `rpz` that tests may edit, in which `bayes` came out three days ago."""

import re
import secrets
import shutil
from datetime import date, timedelta
from fractions import Fraction
from functools import cache

from sqlalchemy import select

from grader.accounts.people import enrol, enrolment_by_id
from grader.course.catalog import bundled_root, find_course
from grader.demo.samples import as_files, sample
from grader.gradebook.records import stored_score
from grader.judge.report import CheckResult, Report, Verdict
from grader.store.columns import now
from grader.store.models import Base, Role
from grader.submissions.accept import HandIn, submit
from grader.submissions.history import find_submission
from grader.terms import find_term, suite_of


@cache
def _days_to_shift():
    return now().date() - timedelta(days=3) - find_course("rpz").rules.assignments["bayes"].release


def copy_course(root):
    """Returns the course's folder."""
    for half in ("assignments", "reference"):
        shutil.copytree(bundled_root() / half / "rpz", root / half / "rpz")
    file = root / "assignments/rpz/course.toml"
    shifted = re.sub(
        r"\d{4}-\d\d-\d\d", lambda day: str(date.fromisoformat(day[0]) + _days_to_shift()), file.read_text()
    )
    file.write_text(shifted)
    return file.parent


def report_of(share):
    """For tests of the queue and of scores, which do not care where a report came from."""
    share = Fraction(share)
    parts = {Verdict.PASSED: share.numerator, Verdict.WRONG_ANSWER: share.denominator - share.numerator}
    checks = [
        CheckResult(name=verdict, function="f", required=True, verdict=verdict, message="", weight=weight)
        for verdict, weight in parts.items()
        if weight
    ]
    return Report(assignment="rpz/bayes", passed=share == 1, checks=checks)


class Classroom:
    """Shortcuts to the use cases, for an open term of the copy."""

    def __init__(self, database, settings, folder):
        self.database, self.settings, self.folder = database, settings, folder
        with database.reading() as db:
            self.term = find_term(db, "rpz")

    def person(self, role=Role.STUDENT, **details):
        with self.database.writing() as db:
            enrolment = enrol(db, self.term, f"{role}-{secrets.token_hex(4)}", role=role, **details)
        with self.database.reading() as db:
            return enrolment_by_id(db, self.term.id, enrolment.id)

    def sample(self, kind):
        return sample(suite_of(self.term, "bayes"), kind)

    def solution_with(self, code):
        return as_files({"bayes.py": suite_of(self.term, "bayes").solution["bayes.py"] + "\n\n" + code})

    def upload(self, student, files=None, at=None):
        hand_in = HandIn(files or self.sample("right"), at or now(), secrets.token_hex())
        return submit(self.database, student, "bayes", hand_in)

    def run_of(self, submission_id):
        with self.database.reading() as db:
            return find_submission(db, self.term.id, submission_id).run

    def score(self, student):
        with self.database.reading() as db:
            return stored_score(db, student.id, "bayes")


def contents(database):
    with database.reading() as db:
        return {
            name: db.execute(
                select(table, *(one.is_(None) for one in table.columns)).order_by(*table.primary_key)
            ).all()
            for name, table in Base.metadata.tables.items()
            if name != "workers"
        }
