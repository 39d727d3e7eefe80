"""A copy of the bundled `rpz` that tests may edit, in which `bayes` came out three days ago."""

import re
import secrets
import shutil
from datetime import date, timedelta
from fractions import Fraction
from functools import cache

import pytest
from sqlalchemy import select, update

from grader.accounts.people import enrol, enrolment_by_id
from grader.course.catalog import bundled_root, find_course
from grader.demo.samples import as_files, sample
from grader.gradebook.marks import Change, MarkKey, change_marks, load_marks
from grader.gradebook.records import stored_score
from grader.judge.report import CheckResult, Report, Verdict
from grader.store.columns import now
from grader.store.models import Base, Role, Run, RunState
from grader.submissions.accept import HandIn, store, submit
from grader.submissions.history import attempts, find_submission
from grader.terms import find_term, suite_of

on_sqlite = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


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
    """As tuples, since the text of a row cuts long values short."""

    def rows(table):
        query = select(table, *(one.is_(None) for one in table.columns)).order_by(*table.primary_key)
        return list(map(tuple, db.execute(query)))

    with database.reading() as db:
        return {name: rows(table) for name, table in Base.metadata.tables.items() if name != "workers"}


def do(room, use_case, *arguments, **options):
    """In a transaction of its own."""
    with room.database.writing() as db:
        return use_case(db, room.term, *arguments, **options)


def mark(room, by, student, item, kind, value):
    """Replaces any mark that is there. Its reason is one that no student may read."""
    key = MarkKey(student.id, item, kind)
    with room.database.writing() as db:
        old = load_marks(db, by.term_id, [student.id]).get(key)
        change_marks(db, by.term, [Change(key, value, old and old.version)], by=by, reason="Private reason")


def failed_upload(room, student):
    with room.database.writing() as db:
        upload = store(db, student, "bayes", HandIn(room.sample("right"), now(), "form"), None)
        given_up = {"state": RunState.FAILED, "finished_at": now(), "trouble": "Traceback\nKeyError: '<b>'"}
        db.execute(update(Run).where(Run.submission_id == upload.id).values(given_up))
    return upload.id


def uploads_of(room, student):
    with room.database.reading() as db:
        return attempts(db, student.id, "bayes")
