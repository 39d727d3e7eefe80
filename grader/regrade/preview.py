"""What applying or undoing a regrade would do to the scores. Nothing here changes anything."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from fractions import Fraction

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session, aliased

from grader.course.rules import Rules
from grader.gradebook.bulk import collector_paused
from grader.judge.report import Verdict
from grader.refusal import Refusal
from grader.regrade.differences import Difference, by_username, differs, falls, users_of
from grader.scores import Cell, Facts, load_facts, load_groups
from grader.scoring.offer import offer
from grader.scoring.schedule import Grace
from grader.scoring.score import Attempt, grace_after_regrade
from grader.store.columns import now
from grader.store.models import Regrade, Run, RunState, StoredGrace, Submission, Term, User

_other = aliased(Run)


@dataclass(frozen=True)
class Swap:
    """A run of a submission that may take the place of the one that counts."""

    run_id: int
    counting_id: int
    submission_id: int
    cell: Cell
    attempt: Attempt | None  # None if that run has no result
    worse: bool


@dataclass(frozen=True)
class Plan:
    swaps: list[Swap]
    raised: list[Difference] = field(default_factory=list)
    lowered: list[Difference] = field(default_factory=list)
    graces: dict[Cell, Grace] = field(default_factory=dict)  # all that the regrade owes afterwards

    def note(self, difference: Difference) -> None:
        before, after = difference.before, difference.after
        if before and after and differs(before, after):
            (self.lowered if falls(before, after) else self.raised).append(difference)


@dataclass(frozen=True)
class Preview:
    raising: Plan  # takes only the results that are no worse, so it lowers nothing
    lowering: Plan  # takes them all

    @property
    def gains_by_lowering(self) -> list[Difference]:
        """The time to fix a lowered upload can make a later, better one worth more."""
        anyway = {one.cell: one.new for one in self.raising.raised}
        return [one for one in self.lowering.raised if anyway.get(one.cell) != one.new]


@collector_paused()
def preview(db: Session, term: Term, regrade_id: int) -> Preview:
    """Leaves out submissions on which a later regrade has been applied since."""
    swaps = _swaps(db, (_other.regrade_id == regrade_id, _other.state == RunState.DONE, _other.id > Run.id))
    result = Preview(Plan([one for one in swaps if not one.worse]), Plan(swaps))
    rules, moment = term.rules, now()
    for user, cell, facts, own in _cells(db, term, swaps):
        slug = cell[1]
        before = facts.score(rules, slug)
        after = _with(facts, [one for one in own if not one.worse]).score(rules, slug)
        result.raising.note(Difference(user, cell, before, after))
        if any(one.worse for one in own):
            strict = _with(facts, own)
            after = strict.score(rules, slug)
            if grace := grace_after_regrade(rules, before, after, moment):
                after = replace(strict, graces=[*facts.graces, grace]).score(rules, slug)
                if after.attempt and not falls(before, after):  # a later upload is the fix already
                    grace = replace(grace, until=after.attempt.uploaded_at)
                result.lowering.graces[cell] = grace
        result.lowering.note(Difference(user, cell, before, after))
    return result


@collector_paused()
def preview_undo(db: Session, term: Term, regrade: Regrade) -> Plan:
    """Every score goes back, but a student loses nothing by having trusted the regrade meanwhile.

    A fix that was uploaded for it keeps its worth. Whoever was raised by it, and has let a deadline go by
    since, gets time to pass at the points of the day when it was applied.
    """
    rules, moment, applied_at = term.rules, now(), regrade.applied_at or now()
    ours = select(Run.submission_id).where(Run.regrade_id == regrade.id, Run.replaces_id.is_not(None))
    counting = select(Run.regrade_id).where(Run.counts, Run.submission_id.in_(ours.correlate(None)))
    if later := db.scalar(counting.where(Run.regrade_id != regrade.id).order_by(Run.regrade_id.desc())):
        raise Refusal(f"Regrade {later} has replaced some results of regrade {regrade.id}; undo it first.")
    plan = Plan(_swaps(db, (Run.regrade_id == regrade.id, _other.id == Run.replaces_id)))
    owed = {
        (row.enrolment_id, row.assignment): Grace(row.until, row.stands_for, row.lab_group)
        for row in db.scalars(select(StoredGrace).where(StoredGrace.regrade_id == regrade.id))
    }
    uploaded_since = select(Submission.enrolment_id, Submission.assignment).where(
        Submission.uploaded_at > applied_at, Submission.enrolment_id.in_({person for person, _ in owed})
    )
    answered = set(db.execute(uploaded_since))
    for user, cell, facts, own in _cells(db, term, plan.swaps):
        slug, restored = cell[1], _with(facts, own)
        before, grace = facts.score(rules, slug), owed.get(cell)
        restored.graces = list(facts.graces)
        if grace:
            restored.graces.remove(grace)
            grace = replace(grace, until=min(grace.until, moment)) if cell in answered else None
        elif _lost_time(rules, slug, restored, applied_at, moment):
            grace = grace_after_regrade(rules, before, restored.score(rules, slug), moment)
            grace = grace and Grace(grace.until, applied_at, facts.group)
        if grace:
            plan.graces[cell] = grace
            restored.graces.append(grace)
        plan.note(Difference(user, cell, before, restored.score(rules, slug)))
    return plan


def _lost_time(rules: Rules, slug: str, facts: Facts, since: datetime, moment: datetime) -> bool:
    then, today = (
        offer(rules, slug, at, group=facts.group, extension=facts.extension, graces=facts.graces).points
        for at in (since, moment)
    )
    return today < then


def _swaps(db: Session, conditions: Sequence[ColumnElement[bool]]) -> list[Swap]:
    rows = db.execute(
        select(Submission.id, Submission.enrolment_id, Submission.assignment, Submission.uploaded_at)
        .add_columns(Submission.lab_group, _other.id, _other.verdict, _other.share, Run.id, Run.share)
        .join(Submission.run)
        .join(_other, _other.submission_id == Submission.id)
        .where(*conditions)
    )
    return [
        Swap(
            run_id,
            counting_id,
            submission_id,
            (person, slug),
            None if share is None else Attempt(at, verdict is Verdict.PASSED, share, group, submission_id),
            worse=(share or Fraction()) < (old_share or Fraction()),
        )
        for submission_id, person, slug, at, group, run_id, verdict, share, counting_id, old_share in rows
    ]


def _cells(db: Session, term: Term, swaps: list[Swap]) -> Iterator[tuple[User, Cell, Facts, list[Swap]]]:
    by_cell: dict[Cell, list[Swap]] = defaultdict(list)
    for swap in swaps:
        if swap.cell[1] in term.rules.assignments:
            by_cell[swap.cell].append(swap)
    facts = load_facts(db, term.id, None, {slug for _, slug in by_cell})
    users, groups = users_of(db, term.id), load_groups(db, term.id)
    for cell in by_username(by_cell, users):
        yield users[cell[0]], cell, facts.get(cell) or Facts(groups[cell[0]]), by_cell[cell]


def _with(facts: Facts, swaps: list[Swap]) -> Facts:
    attempts: dict[int | None, Attempt | None] = {one.id: one for one in facts.attempts}
    attempts |= {swap.submission_id: swap.attempt for swap in swaps}
    return replace(facts, attempts=[one for one in attempts.values() if one])
