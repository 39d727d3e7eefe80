"""Regrades, which TAs start and preview, and teachers apply."""

from datetime import datetime
from typing import Annotated, Literal

from fastapi import Query
from pydantic import StrictBool

from grader.refusal import Refusal
from grader.regrade import runs
from grader.regrade.differences import Difference, falls
from grader.regrade.outcome import apply_regrade, undo_regrade
from grader.regrade.preview import Plan, preview
from grader.regrade.selection import Selection
from grader.store.models import Enrolment, RegradeState
from grader.web.access import Id, Staff, Teacher
from grader.web.api.conventions import Body, Page, Paged, Points, Shape, api_router
from grader.web.pages.regrades import found_regrade, steer_regrade
from grader.web.site import Services, Site

router = api_router("Regrades", "/courses/{course}/regrades")


class Uploads(Body):
    """An upload must meet every part that is given."""

    assignments: tuple[str, ...] = ()
    usernames: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    verdicts: tuple[str, ...] = ()
    """Verdicts, or `not_passed`."""
    older: StrictBool = False
    """Only results that the current checks did not give."""


class Steering(Body):
    action: Literal["pause", "resume", "discard"]


class Decision(Body):
    reason: str = ""


class Application(Decision):
    lower: StrictBool = False
    """Whether scores may fall."""


class Regrade(Shape):
    id: int
    selection: str
    state: RegradeState
    started_at: datetime
    applied_at: datetime | None


class Progress(Shape):
    total: int
    done: int
    failed: int
    paused: int
    outdated: int
    """Graded before a further edit of the checks: resume the regrade."""
    finished: bool


class RegradeProgress(Regrade):
    progress: Progress


class ScoreChange(Shape):
    enrolment_id: int
    username: str
    assignment: str
    before: Points
    after: Points
    passed: bool
    """Afterwards."""
    lowered: bool


class Outcome(Shape):
    raised: int
    lowered: int


@router.get("")
def list_regrades(site: Site, me: Staff, window: Paged) -> Page[Regrade]:
    """For staff: newest first."""
    with site.database.reading() as db:
        return window.of(runs.list_regrades(db, me.term), lambda row: Regrade.model_validate(row[0]))


@router.post("", status_code=201)
def start_regrade(site: Site, me: Staff, body: Uploads) -> RegradeProgress:
    """For staff: grades these uploads again. No score changes until the regrade is applied."""
    regrade = runs.start_regrade(site.database, me.term, Selection(**dict(body)), me.user_id)
    site.workers.announce()
    return _with_progress(site, me, regrade.id)


@router.get("/{regrade_id}")
def get_regrade(site: Site, me: Staff, regrade_id: Id) -> RegradeProgress:
    """For staff: how far it is."""
    return _with_progress(site, me, regrade_id)


@router.post("/{regrade_id}/runs")
def steer(site: Site, me: Staff, regrade_id: Id, body: Steering) -> RegradeProgress:
    """For staff: pauses or resumes it. A teacher, or whoever started it, can also discard it."""
    steer_regrade(site, me, found_regrade(site, me, regrade_id), body.action)
    return _with_progress(site, me, regrade_id)


@router.get("/{regrade_id}/preview")
def preview_regrade(
    site: Site,
    me: Staff,
    regrade_id: Id,
    window: Paged,
    lower: Annotated[bool, Query(description="Whether scores may fall.")] = False,
) -> Page[ScoreChange]:
    """For staff: the scores that applying it would change, those that fall first."""
    regrade = _with_progress(site, me, regrade_id)
    if regrade.state is not RegradeState.OPEN or not regrade.progress.finished or regrade.progress.outdated:
        raise Refusal("Only an open regrade that has finished with the current checks has a preview.")
    with site.database.reading() as db:
        both = preview(db, me.term, regrade_id)
    plan = both.lowering if lower else both.raising
    return window.of(plan.lowered + plan.raised, _score_change)


@router.post("/{regrade_id}/apply")
def apply(site: Site, me: Teacher, regrade_id: Id, body: Application) -> Outcome:
    """For teachers: makes the new results count."""
    found_regrade(site, me, regrade_id)
    with site.database.writing() as db:
        plan = apply_regrade(db, me.term, regrade_id, me.user_id, lower=body.lower, reason=body.reason)
    return _outcome(plan)


@router.post("/{regrade_id}/undo")
def undo(site: Site, me: Teacher, regrade_id: Id, body: Decision) -> Outcome:
    """For teachers: makes the results from before it count again."""
    found_regrade(site, me, regrade_id)
    with site.database.writing() as db:
        plan = undo_regrade(db, me.term, regrade_id, me.user_id, reason=body.reason)
    return _outcome(plan)


def _with_progress(site: Services, me: Enrolment, regrade_id: int) -> RegradeProgress:
    regrade = Regrade.model_validate(found_regrade(site, me, regrade_id))
    with site.database.reading() as db:
        progress = Progress.model_validate(runs.progress(db, regrade_id))
    return RegradeProgress(**dict(regrade), progress=progress)


def _score_change(one: Difference) -> ScoreChange:
    assert one.before and one.after, "a plan lists only scores that exist on both sides"
    return ScoreChange(
        enrolment_id=one.cell[0],
        username=one.student.username,
        assignment=one.cell[1],
        before=one.before.total,
        after=one.after.total,
        passed=one.after.passed,
        lowered=falls(one.before, one.after),
    )


def _outcome(plan: Plan) -> Outcome:
    return Outcome(raised=len(plan.raised), lowered=len(plan.lowered))
