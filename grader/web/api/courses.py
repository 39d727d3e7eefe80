"""Who the caller is, their courses, and the assignments in each."""

from contextlib import suppress
from datetime import datetime

from sqlalchemy.orm import Session

from grader.accounts.logins import end_login
from grader.accounts.people import enrolments_of
from grader.gradebook.records import row_of, stored_score
from grader.refusal import Refusal
from grader.scoring.offer import attempts_left
from grader.scoring.schedule import schedule
from grader.scoring.score import Status
from grader.scoring.standing import Record
from grader.store.columns import now
from grader.store.models import Enrolment, Role
from grader.submissions.accept import next_offer
from grader.submissions.history import attempts
from grader.terms import statement_of, suite_of
from grader.web.access import Member, Released, SignedIn, is_released
from grader.web.api.conventions import Page, Paged, Points, Shape, api_router
from grader.web.site import Site

router = api_router("Courses")


class Person(Shape):
    username: str
    name: str


class Course(Shape):
    slug: str
    """The `course` in every other address: the course's name and its term."""
    name: str
    title: str
    timezone: str
    role: Role


class Score(Shape):
    points: Points
    """Without the bonus."""
    bonus: Points
    total: Points
    passed: bool
    status: Status
    submission_id: int | None
    """The upload that counts."""


class Offer(Shape):
    """What an upload would meet now."""

    accepted: bool
    points: Points
    """For passing every required check."""
    reason: str
    retry_at: datetime | None
    """Of a refusal that waiting ends."""


class Assignment(Shape):
    slug: str
    title: str
    modules: list[str]
    """The files to hand in."""
    maximum: Points
    due: datetime | None
    """For the caller, with their group's dates and any extension."""
    closes: datetime | None
    offer: Offer
    attempts: int
    attempts_left: int | None
    grading: bool
    """Whether an upload of the caller waits for its result."""
    score: Score | None


class Statement(Assignment):
    statement: str
    """Markdown."""


@router.get("/me")
def who_am_i(login: SignedIn) -> Person:
    """Whose token this is."""
    return Person.model_validate(login.user)


@router.delete("/token", status_code=204)
def revoke_this_token(site: Site, login: SignedIn) -> None:
    """Ends the token that makes this request."""
    with site.database.writing() as db:
        end_login(db, login)


@router.get("/courses")
def list_courses(site: Site, login: SignedIn, window: Paged) -> Page[Course]:
    """The caller's courses, newest first."""
    with site.database.reading() as db:
        return window.of(enrolments_of(db, login.user), _course)


@router.get("/courses/{course}/assignments")
def list_assignments(site: Site, me: Member, window: Paged) -> Page[Assignment]:
    """With the caller's deadlines and scores. Students get only those that are released."""
    slugs = [slug for slug in me.term.rules.assignments if is_released(me, slug)]
    with site.database.reading() as db:
        record = row_of(db, me.term, me, for_staff=False).record
        return window.of(slugs, lambda slug: _assignment(db, me, slug, record))


@router.get("/courses/{course}/assignments/{slug}")
def get_assignment(site: Site, at: Released) -> Statement:
    """One assignment, with its statement."""
    with site.database.reading() as db:
        record = row_of(db, at.me.term, at.me, for_staff=False).record
        found = _assignment(db, at.me, at.slug, record)
    return Statement(**dict(found), statement=statement_of(at.me.term, at.slug))


def _course(me: Enrolment) -> Course:
    term, rules = me.term, me.term.rules
    return Course(slug=term.slug, name=term.course, title=rules.title, timezone=rules.zone.key, role=me.role)


def _assignment(db: Session, me: Enrolment, slug: str, record: Record) -> Assignment:
    policy, earlier = me.term.rules.assignments[slug], attempts(db, me.id, slug)
    dates = schedule(me.term.rules, slug, group=record.group, extension=record.extensions.get(slug))
    score, modules = stored_score(db, me.id, slug), []
    with suppress(Refusal):  # broken checks: an upload is still taken, and waits for them
        modules = list(suite_of(me.term, slug).solution)
    return Assignment(
        slug=slug,
        title=policy.title,
        modules=modules,
        maximum=policy.maximum,
        due=dates.due,
        closes=dates.closes,
        offer=Offer.model_validate(next_offer(db, me, slug, now())),
        attempts=len(earlier),
        attempts_left=attempts_left(policy, len(earlier)),
        grading=any(one.run.verdict is None for one in earlier),
        score=Score.model_validate(score) if score else None,
    )
