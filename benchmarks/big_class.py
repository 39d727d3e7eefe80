"""A large class for benchmarks, written straight into a database. Its verdicts are made up."""

from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal
from itertools import count
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from sqlalchemy import insert

from grader.course.catalog import find_course
from grader.demo.people import CLASSMATES
from grader.jobs.queue import LIVE, outcome
from grader.judge.report import CheckResult, Report, Verdict
from grader.scores import rescore
from grader.scoring.schedule import schedule
from grader.settings import Settings
from grader.store.columns import now
from grader.store.database import Database, open_database
from grader.store.models import (
    AuditRecord,
    Enrolment,
    Mark,
    MarkKind,
    Publication,
    Role,
    Run,
    Submission,
    SubmittedFile,
    Term,
    User,
)
from grader.terms import declare_current, open_term, suite_of
from tests.server.services import PostgreSQL

CLASSES = [(600, "SQLite"), (3000, "SQLite"), (600, "PostgreSQL")]
TITLES = [f"{students:,} students, {kind}" for students, kind in CLASSES]
UPLOADS_EACH = 50
GROUP_SIZE = 25
WITH_FILES = "bayes"  # only this assignment's uploads have their code, to keep the database small
TEACHER = "teacher"


@dataclass(frozen=True)
class BigClass:
    database: Database
    settings: Settings
    term: Term


@contextmanager
def big_class(students, kind):
    """`rpz` just after its last deadline, in a temporary database. The same for the same size."""
    with empty_site(kind) as settings, closing(open_database(settings)) as database:
        with database.writing() as db:
            term = _fill(db, range(1, students + 1), Random(0))
            if kind == "PostgreSQL":  # as autovacuum would have long since
                db.connection().exec_driver_sql("ANALYZE")
        yield BigClass(database, settings, term)


@contextmanager
def empty_site(kind):
    with TemporaryDirectory(prefix="grader-benchmark-") as folder, ExitStack() as cleanup:
        url = None
        if kind == "PostgreSQL":
            cleanup.callback((server := PostgreSQL()).remove)
            url = server.new_database()
        yield Settings(data_dir=Path(folder), database_url=url, broker_url=None)


def _fill(db, students, rng):
    """`students` are the ids of both users and enrolments; the usernames are student1, student2…"""
    course = find_course("rpz")
    last_due = max(schedule(course.rules, slug).due for slug in course.rules.assignments)
    term = open_term(db, replace(course, rules=course.rules.shifted((now() - last_due).days - 1)))

    def add(model, rows):
        db.connection().execute(insert(model), rows)

    names = [person.name.split() for person in CLASSMATES]
    users = [
        {
            "username": f"student{person}",
            "name": f"{rng.choice(names)[0]} {rng.choice(names)[1]}",
            "university_id": f"{person:06}",
        }
        for person in students
    ]
    add(User, [*users, {"username": TEACHER, "name": "Teacher", "university_id": None}])
    roles = [(person, Role.STUDENT, str(101 + (person - 1) // GROUP_SIZE)) for person in students]
    roles.append((len(students) + 1, Role.TEACHER, None))
    add(Enrolment, [{"term_id": term.id, "user_id": n, "role": role, "lab_group": g} for n, role, g in roles])

    ids = count(1)
    for position, slug in enumerate(term.rules.assignments):
        each = len(range(position, UPLOADS_EACH, len(term.rules.assignments)))
        _add_uploads(db, add, term, slug, students, each, ids, rng)

    add(AuditRecord, [{"term_id": term.id, "action": "benchmark"}])
    add(Mark, list(_marks(term.rules, students, rng)))
    add(Publication, [{"term_id": term.id, "test": slug} for slug in term.rules.tests])
    rescore(db, term.id)
    return term


def _add_uploads(db, add, term, slug, students, each, ids, rng):
    suite, dates = suite_of(term, slug), schedule(term.rules, slug)
    fingerprint = suite.fingerprint(term.seed)
    declare_current(db, term.id, slug, fingerprint)
    right, *wrong = (outcome(_report(suite, one), fingerprint) for one in (None, *suite.mistakes))
    submissions, runs = [], []
    for person in students:
        at, passes = dates.release + timedelta(days=rng.triangular(0, 15, 12)), rng.random() < 0.96
        for number in range(1, each + 1):
            at += timedelta(minutes=rng.uniform(5, 200))
            own = {"id": next(ids), "enrolment_id": person}
            details = {"assignment": slug, "number": number, "uploaded_at": at, "request_key": str(own["id"])}
            submissions.append(own | details | {"hours": Decimal(rng.randint(4, 24)) / 2})
            result = right if passes and number == each else rng.choice(wrong)
            runs.append(own | result | {"submission_id": own["id"], "counts": True, "priority": LIVE})
            if rng.random() < 0.01:
                runs[-1]["fingerprint"] = "older"
    add(Submission, submissions)
    add(Run, runs)
    if slug == WITH_FILES:
        for position, (name, text) in enumerate(suite.solution.items()):
            file = {"position": position, "name": name, "data": text.encode()}
            add(SubmittedFile, [file | {"submission_id": one["id"]} for one in submissions])


def _report(suite, mistake):
    checks = []
    for check in suite.checks:
        fails = mistake is not None and check.function == mistake.function
        checks.append(
            CheckResult(
                name=check.name,
                function=check.function,
                required=check.required,
                verdict=Verdict.WRONG_ANSWER if fails else Verdict.PASSED,
                message=mistake.hint if fails else "",
                mistake=mistake.name if fails else None,
            )
        )
    passed = all(check.verdict is Verdict.PASSED for check in checks if check.required)
    return Report(assignment=suite.assignment.name, passed=passed, checks=checks)


def _marks(rules, students, rng):
    for person in students:
        own = {"enrolment_id": person, "version": 1, "shown_on": None}
        for slug, test in rules.tests.items():
            points = Decimal(rng.randint(0, int(2 * test.points))) / 2 if rng.random() < 0.98 else None
            yield own | {"item": slug, "kind": MarkKind.TEST, "points": points}
        for slug, policy in rules.assignments.items():
            if policy.bonus and rng.random() < 0.1:
                yield own | {
                    "item": slug,
                    "kind": MarkKind.BONUS,
                    "points": policy.bonus,
                    "shown_on": policy.release,
                }
