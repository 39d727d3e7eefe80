"""Fills a database with the bundled courses, each moved in the calendar so that today is mid-term."""

import logging
from collections.abc import Iterator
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
from grader.demo.uploads import add_uploads, graded_versions
from grader.gradebook.marks import Change, MarkKey, Value, change_marks
from grader.gradebook.written import set_published
from grader.judge.judge import Judge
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
    """A course or assignment whose files are broken is reported, and left out or left empty."""
    for name in course_names(bundled_root()):
        try:
            course = load_course(bundled_root() / "assignments" / name)
        except Refusal as refusal:
            log.warning("%s", refusal)
        else:
            if course.rules.credit and course.rules.exam and course.rules.tests:
                _populate_earlier_term(db, course, Random(name))
            _populate_course(db, judge, course, Random(name))


def _populate_earlier_term(db: Session, course: Course, rng: Random) -> None:
    rules = _in_mid_term(course.rules).shifted(-20 * 7).model_copy(update={"term": "demo-finished"})
    term = open_term(db, replace(course, rules=rules))
    hosts = {
        role: _enrol(db, term, person, role, number) for number, (role, person) in enumerate(HOSTS.items())
    }
    classmates = {
        _enrol(db, term, person, Role.STUDENT, number): rng.betavariate(4, 1.8)
        for number, person in enumerate(CLASSMATES[:20], len(HOSTS))
    }
    add_finals(db, term, classmates | {hosts[Role.STUDENT]: 0.8}, hosts[Role.TEACHER], rng)


def _populate_course(db: Session, judge: Judge, course: Course, rng: Random) -> None:
    term = open_term(db, replace(course, rules=_in_mid_term(course.rules)))
    rules = term.rules
    hosts = {
        role: _enrol(db, term, person, role, number) for number, (role, person) in enumerate(HOSTS.items())
    }
    guest, ta = hosts[Role.STUDENT], hosts[Role.TA]
    classmates = {
        _enrol(db, term, person, Role.STUDENT, number): rng.betavariate(4, 1.8)
        for number, person in enumerate(CLASSMATES, len(HOSTS))
    }
    everybody = classmates | {guest: 0.8}
    # The visitor gets one assignment to solve at full points; one with a bonus task shows the most.
    to_solve = max(rules.assignments, key=lambda slug: bool(rules.assignments[slug].bonus))

    for slug in rules.assignments:
        if (schedule(rules, slug).release or now()) <= now():
            try:
                versions = graded_versions(db, judge, term, slug)
            except Exception as error:
                log.warning("%s/%s has no uploads in the demo: %s", course.name, slug, error)
            else:
                add_uploads(db, term, slug, versions, classmates if slug == to_solve else everybody, rng)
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
