"""Applies a regrade, or undoes it. Both only change which run counts: every run and mark is kept."""

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from grader.accounts.people import lock_enrolments
from grader.gradebook.audit import checked_reason
from grader.refusal import Refusal
from grader.regrade.preview import Plan, preview, preview_undo
from grader.regrade.runs import lock_regrade, progress
from grader.scores import rescore
from grader.scoring.wording import counted, format_time
from grader.store.columns import now
from grader.store.models import (
    AuditRecord,
    Enrolment,
    Regrade,
    RegradeState,
    Run,
    Setback,
    StoredGrace,
    Term,
    User,
)

ACTIONS = {RegradeState.APPLIED: "regrade", RegradeState.UNDONE: "regrade undone"}  # in the audit log


def apply_regrade(
    db: Session,
    term: Term,
    regrade_id: int,
    by_id: int | None = None,
    *,
    lower: bool = False,
    reason: str = "",
) -> Plan:
    """Unless `lower`, an upload whose new result is worse keeps its old one, so no score falls."""
    term = _lock(db, term)
    regrade = lock_regrade(db, regrade_id)
    so_far = progress(db, regrade_id)
    if not so_far.finished:
        raise Refusal(f"Regrade {regrade_id} is still being graded; apply it once it has finished.")
    if so_far.outdated:
        raise Refusal(f"The checks were edited again during regrade {regrade_id}; resume it, then apply it.")
    both = preview(db, term, regrade_id)
    plan = both.lowering if lower else both.raising
    regrade.state, regrade.applied_at, regrade.lowers = RegradeState.APPLIED, now(), lower
    _carry_out(db, term, regrade, plan, by_id, reason)
    return plan


def undo_regrade(
    db: Session, term: Term, regrade_id: int, by_id: int | None = None, *, reason: str = ""
) -> Plan:
    term = _lock(db, term)
    regrade = lock_regrade(db, regrade_id, RegradeState.APPLIED)
    plan = preview_undo(db, term, regrade)
    regrade.state = RegradeState.UNDONE
    db.execute(delete(StoredGrace).where(StoredGrace.regrade_id == regrade_id))
    db.execute(delete(Setback).where(Setback.regrade_id == regrade_id))
    _carry_out(db, term, regrade, plan, by_id, reason)
    return plan


def summary(plan: Plan) -> str:
    return f"{counted(len(plan.raised), 'score')} raised, {len(plan.lowered) or 'none'} lowered"


def changes_made(db: Session, regrade: Regrade) -> list[tuple[AuditRecord, User]]:
    """The audit log's records of single scores, each with its student."""
    rows = db.execute(
        select(AuditRecord, User)
        .join(Enrolment, Enrolment.id == AuditRecord.enrolment_id)
        .join(Enrolment.user)
        .where(AuditRecord.term_id == regrade.term_id, AuditRecord.action.in_(ACTIONS.values()))
        .where(AuditRecord.reason.startswith(_label(regrade)))
        .order_by(AuditRecord.id)
    )
    return list(rows)


def _lock(db: Session, term: Term) -> Term:
    """Returns the term with the rules that hold under the lock."""
    lock_enrolments(db, term.id)
    return db.get_one(Term, term.id, populate_existing=True)


def _carry_out(db: Session, term: Term, regrade: Regrade, plan: Plan, by_id: int | None, reason: str) -> None:
    if plan.swaps:
        db.execute(update(Run), [{"id": one.counting_id, "counts": False} for one in plan.swaps])
        applying = regrade.state is RegradeState.APPLIED
        db.execute(
            update(Run),
            [
                {"id": one.run_id, "counts": True} | ({"replaces_id": one.counting_id} if applying else {})
                for one in plan.swaps
            ],
        )
    for (person, slug), grace in plan.graces.items():
        owed = {"until": grace.until, "stands_for": grace.stands_for, "lab_group": grace.group}
        db.add(StoredGrace(enrolment_id=person, assignment=slug, regrade_id=regrade.id, **owed))
    db.add_all(
        Setback(
            enrolment_id=one.cell[0],
            assignment=one.cell[1],
            regrade_id=regrade.id,
            points=one.before.points,
            passed=one.before.passed,
        )
        for one in plan.lowered
        if one.before
    )
    db.flush()
    rescore(db, term.id, None, {one.cell[1] for one in plan.swaps})
    _audit(db, term, regrade, plan, by_id, reason)


def _audit(db: Session, term: Term, regrade: Regrade, plan: Plan, by_id: int | None, reason: str) -> None:
    why = _label(regrade) + (checked_reason(reason, needed=False) or regrade.selection)
    shared = {"term_id": term.id, "actor_id": by_id, "action": ACTIONS[regrade.state], "reason": why}
    for one in plan.raised + plan.lowered:
        new, grace = one.new, plan.graces.get(one.cell)
        if grace and grace.until > now():
            new += f"; can be fixed until {format_time(grace.until, term.rules.zone)}"
        db.add(AuditRecord(enrolment_id=one.cell[0], item=one.cell[1], old=one.old, new=new, **shared))
    db.add(AuditRecord(new=summary(plan), **shared))


def _label(regrade: Regrade) -> str:
    return f"Regrade {regrade.id}: "
