"""Fills a database with the bundled courses, each moved in the calendar so that today is mid-term."""

import logging
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from random import Random

from sqlalchemy.orm import Session

from grader.accounts.people import enrol
from grader.course.catalog import bundled_root, course_names
from grader.course.course import Course, load_course
from grader.course.moments import first_instant, last_instant
from grader.course.rules import Rules
from grader.demo.copying import add_copied_pair
from grader.demo.failures import add_failed_run
from grader.demo.finals import add_finals
from grader.demo.llm_logs import add_llm_logs
from grader.demo.notices import add_course_news
from grader.demo.people import CLASSMATES, HOSTS, Person
from grader.demo.regrades import add_edited_files, add_older_checks
from grader.demo.staff import add_staff_work
from grader.demo.uploads import Version, add_uploads, graded_versions
from grader.gradebook.marks import Change, MarkKey, Value, change_marks
from grader.gradebook.written import set_published
from grader.judge.judge import Judge
from grader.judge.suite import Suite, load_suite
from grader.refusal import Refusal
from grader.scores import rescore
from grader.scoring.schedule import schedule
from grader.store.columns import now
from grader.store.models import Enrolment, MarkKind, Role, Term
from grader.terms import open_term

log = logging.getLogger(__name__)

PART_OF_TERM_GONE = 0.45
LAB_GROUPS = ("101", "102", "103")


def populate(db: Session, judge: Judge) -> None:
    """A course or assignment that is broken or unfinished is reported, and left out or left empty."""
    seed = secrets.randbits(63)  # one for all terms, so that they can share their results
    plans: list[tuple[Course, dict[str, Suite]]] = []
    for name in course_names(bundled_root()):
        with _or_left_out(name):
            course = load_course(bundled_root() / "assignments" / name)
            course = replace(course, rules=_in_mid_term(course.rules))
            plans.append((course, _prepared_suites(judge, course, seed)))
    for course, suites in plans:
        versions = {}
        for slug, suite in suites.items():
            with _or_left_out(f"{course.name}/{slug}"):
                versions[slug] = graded_versions(judge, suite, seed, wrong=_is_released(course.rules, slug))
        if _has_finals(course.rules) and versions.keys() == course.assignments.keys():
            _populate_earlier_term(db, course, seed, versions)
        _populate_term(db, judge, course, seed, versions)


@contextmanager
def _or_left_out(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a teacher's own checks may raise anything
        log.warning("%s is left out of the demo: %s", name, error)


def _prepared_suites(judge: Judge, course: Course, seed: int) -> dict[str, Suite]:
    """Their cases are drawn while the sandbox imports its packages."""
    suites = {}
    for slug, assignment in course.assignments.items():
        if _has_finals(course.rules) or _is_released(course.rules, slug):
            with _or_left_out(f"{course.name}/{slug}"):
                judge.start(assignment)
                suite = load_suite(assignment)
                for check in suite.checks:
                    suite.public_cases(check)
                    suite.hidden_cases(check, seed)
                suites[slug] = suite
    return suites


def _has_finals(rules: Rules) -> bool:
    return bool(rules.credit and rules.exam and rules.tests)


def _is_released(rules: Rules, slug: str) -> bool:
    return (schedule(rules, slug).release or now()) <= now()


def _open(
    db: Session, course: Course, seed: int, people: Sequence[Person], rng: Random
) -> tuple[Term, dict[Role, Enrolment], dict[Enrolment, float]]:
    """The term, its hosts, and the other students with their diligence."""
    term = open_term(db, course)
    term.seed = seed
    hosts = {
        role: _enrol(db, term, person, role, number) for number, (role, person) in enumerate(HOSTS.items())
    }
    classmates = {
        _enrol(db, term, person, Role.STUDENT, number): rng.betavariate(4, 1.8)
        for number, person in enumerate(people, len(HOSTS))
    }
    return term, hosts, classmates


def _populate_earlier_term(
    db: Session, course: Course, seed: int, versions: Mapping[str, list[Version]]
) -> None:
    rules, rng = (
        course.rules.shifted(-20 * 7).model_copy(update={"term": "demo-finished"}),
        Random(course.name),
    )
    term, hosts, classmates = _open(db, replace(course, rules=rules), seed, CLASSMATES[:20], rng)
    everybody = classmates | {hosts[Role.STUDENT]: 0.8}
    for slug, graded in versions.items():
        add_uploads(db, term, slug, graded, everybody, rng)
    rescore(db, term.id, own_upload=True)
    add_finals(db, term, everybody, hosts[Role.TEACHER], rng)


def _populate_term(
    db: Session, judge: Judge, course: Course, seed: int, versions: Mapping[str, list[Version]]
) -> None:
    rules, rng = course.rules, Random(course.name)
    term, hosts, classmates = _open(db, course, seed, CLASSMATES, rng)
    guest, ta = hosts[Role.STUDENT], hosts[Role.TA]
    everybody = classmates | {guest: 0.8}
    # The visitor gets one assignment to solve at full points; one with a bonus task shows the most.
    to_solve = max(rules.assignments, key=lambda slug: bool(rules.assignments[slug].bonus))

    for slug, graded in versions.items():
        if _is_released(rules, slug):
            add_uploads(db, term, slug, graded, classmates if slug == to_solve else everybody, rng)
    add_copied_pair(db, judge, term, course, classmates, ta)
    rescore(db, term.id, own_upload=True)
    add_course_news(db, term, hosts[Role.TEACHER])

    add_llm_logs(db, term)
    until = last_instant(_today(rules) + timedelta(days=5), rules.zone)
    extension = Change(MarkKey(guest.id, to_solve, MarkKind.EXTENSION), Value(until=until))
    change_marks(db, term, [extension], by=ta, reason="Ill, with a doctor's note")
    change_marks(db, term, list(_bonuses(rules, classmates, rng)), by=ta, reason="Shown in the lab")
    for slug, test in rules.tests.items():
        if test.date and first_instant(test.date, rules.zone) < now():
            marks = list(_test_marks(slug, test.points, everybody, rng))
            change_marks(db, term, marks, by=ta, reason="Marked on paper")
            set_published(db, term, slug, True, by=ta)
    add_staff_work(db, term, guest, list(classmates), ta, hosts[Role.TEACHER])
    add_older_checks(db, term)
    add_edited_files(db, term, course, LAB_GROUPS[-1])
    add_failed_run(db, term)
    rescore(db, term.id)


def _in_mid_term(rules: Rules) -> Rules:
    dates = [schedule(rules, slug) for slug in rules.assignments]
    instants = [instant for one in dates for instant in (one.release, one.due) if instant]
    if not instants:
        raise Refusal("It has no assignment with a date.")
    middle = min(instants) + (max(instants) - min(instants)) * PART_OF_TERM_GONE
    days = (_today(rules) - middle.astimezone(rules.zone).date()).days
    return rules.shifted(days).model_copy(update={"term": "demo"})


def _today(rules: Rules) -> date:
    return now().astimezone(rules.zone).date()


def _enrol(db: Session, term: Term, person: Person, role: Role, number: int) -> Enrolment:
    return enrol(
        db,
        term,
        person.username,
        role=role,
        name=person.name,
        email=f"{person.username}@example.edu",
        university_id=str(510_000 + 137 * number),
        lab_group=LAB_GROUPS[number % len(LAB_GROUPS)] if role is Role.STUDENT else None,
    )


def _bonuses(rules: Rules, diligence: dict[Enrolment, float], rng: Random) -> Iterator[Change]:
    for slug, policy in rules.assignments.items():
        due = schedule(rules, slug).due
        if policy.bonus and due and due < now():
            for student, care in diligence.items():
                if care > 0.75 and rng.random() < 0.4:
                    value = Value(
                        policy.bonus / rng.choice([1, 1, 2]), shown_on=due.astimezone(rules.zone).date()
                    )
                    yield Change(MarkKey(student.id, slug, MarkKind.BONUS), value)


def _test_marks(slug: str, most: Decimal, diligence: dict[Enrolment, float], rng: Random) -> Iterator[Change]:
    for student, care in diligence.items():
        share = min(1.0, max(0.0, rng.gauss(care, 0.13)))
        absent = care < 0.5 and rng.random() < 0.3
        points = None if absent else Decimal(round(2 * share * float(most))) / 2
        yield Change(MarkKey(student.id, slug, MarkKind.TEST), Value(points))
