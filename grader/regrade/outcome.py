"""What a regrade's results would do to the scores, and applying them."""

from collections import defaultdict
from dataclasses import dataclass, replace
from decimal import Decimal

from sqlalchemy import select, update
from sqlalchemy.orm import Session, aliased

from grader.accounts.people import lock_enrolments
from grader.judge.report import Verdict
from grader.refusal import Refusal
from grader.regrade.runs import open_regrade, progress
from grader.scores import Cell, Facts, load_facts, rescore
from grader.scoring.score import Attempt, Score
from grader.scoring.wording import counted
from grader.store.columns import now
from grader.store.models import AuditRecord, Enrolment, RegradeState, Run, RunState, Submission, Term, User


@dataclass(frozen=True)
class Rerun:
    """A submission's new result, beside the run that counts so far."""

    run_id: int
    old_run_id: int
    cell: Cell
    attempt: Attempt
    worse: bool


@dataclass(frozen=True)
class Difference:
    student: User
    cell: Cell
    before: Score
    after: Score


@dataclass(frozen=True)
class Preview:
    raised: list[Difference]  # what applying it does
    would_fall: list[Difference]  # what the new results alone would do; applying leaves these standing


def preview(db: Session, term: Term, regrade_id: int) -> Preview:
    """Changes nothing."""
    by_cell: dict[Cell, list[Rerun]] = defaultdict(list)
    for rerun in _reruns(db, regrade_id):
        by_cell[rerun.cell].append(rerun)
    facts = load_facts(db, term.id, None, {slug for _, slug in by_cell})
    people = select(Enrolment.id, User).join(Enrolment.user).where(Enrolment.term_id == term.id)
    users = dict(db.execute(people).all())

    result = Preview([], [])
    for cell, reruns in sorted(by_cell.items(), key=lambda item: (users[item[0][0]].username, item[0][1])):
        person, slug = cell
        if slug not in term.rules.assignments:
            continue
        known = facts.get(cell) or Facts(group=reruns[0].attempt.group)
        before = known.score(term.rules, slug)
        kept = _with(known, [rerun for rerun in reruns if not rerun.worse]).score(term.rules, slug)
        if _worth(kept) != _worth(before):
            result.raised.append(Difference(users[person], cell, before, kept))
        if any(rerun.worse for rerun in reruns):
            strict = _with(known, reruns).score(term.rules, slug)
            if strict.total < before.total or strict.passed < before.passed:
                result.would_fall.append(Difference(users[person], cell, before, strict))
    return result


def apply_regrade(db: Session, term: Term, regrade_id: int, by_id: int | None = None) -> Preview:
    """Makes each new run count unless it is worse than the old one, so no score falls. Old runs are kept."""
    lock_enrolments(db, term.id)
    regrade = open_regrade(db, regrade_id)
    if not progress(db, regrade_id).finished:
        raise Refusal(f"Regrade {regrade_id} is still being graded; apply it once it has finished.")
    result = preview(db, term, regrade_id)
    if adopted := [rerun for rerun in _reruns(db, regrade_id) if not rerun.worse]:
        db.execute(update(Run), [{"id": one.old_run_id, "counts": False} for one in adopted])
        db.execute(
            update(Run),
            [{"id": one.run_id, "counts": True, "replaces_id": one.old_run_id} for one in adopted],
        )
        rescore(db, term.id, None, {one.cell[1] for one in adopted})
    regrade.state, regrade.applied_at = RegradeState.APPLIED, now()
    db.add(
        AuditRecord(
            term_id=term.id,
            actor_id=by_id,
            action="regrade",
            new=f"{counted(len(result.raised), 'score')} raised",
            reason=f"Regrade {regrade_id}: {regrade.selection}",
        )
    )
    return result


def _reruns(db: Session, regrade_id: int) -> list[Rerun]:
    """Leaves out submissions on which a later regrade has been applied since."""
    new = aliased(Run)
    rows = db.execute(
        select(Submission, new.id, new.verdict, new.share, Run.id, Run.share)
        .join(Submission.run)
        .join(new, new.submission_id == Submission.id)
        .where(new.regrade_id == regrade_id, new.state == RunState.DONE, new.id > Run.id)
    )
    return [
        Rerun(
            run_id,
            old_run_id,
            (one.enrolment_id, one.assignment),
            Attempt(one.uploaded_at, verdict is Verdict.PASSED, share, one.lab_group, one.id),
            worse=old_share is not None and share < old_share,
        )
        for one, run_id, verdict, share, old_run_id, old_share in rows
        if share is not None
    ]


def _with(facts: Facts, reruns: list[Rerun]) -> Facts:
    attempts = {one.id: one for one in [*facts.attempts, *(rerun.attempt for rerun in reruns)]}
    return replace(facts, attempts=list(attempts.values()))


def _worth(score: Score) -> tuple[Decimal, bool]:
    return score.total, score.passed
