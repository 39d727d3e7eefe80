"""Freezes a term, and thaws it for a correction. grader.store.frozen is what enforces it."""

import msgspec
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from grader.accounts.people import lock_enrolments
from grader.finals.grades import give_first_grades
from grader.gradebook.audit import checked_reason
from grader.refusal import Refusal
from grader.scores import among
from grader.scoring.wording import counted
from grader.store.columns import now
from grader.store.models import AuditRecord, Regrade, RegradeState, Run, Term
from grader.terms import Kept, find_term, statement_of, wanted_of


def read_files(term: Term) -> str:
    """What the term will need of its folder once that has moved on. Slow: hold no transaction."""
    kept = {slug: Kept(statement_of(term, slug), wanted_of(term, slug)) for slug in term.rules.assignments}
    return msgspec.json.encode(kept).decode()


def freeze(db: Session, term: Term, files: str, by_id: int | None = None) -> None:
    """`files` is from `read_files`. Refuses while anything is undecided that could still change a score."""
    lock_enrolments(db, term.id)
    seen, term = term.rules_json, _locked(db, term)
    if term.rules_json != seen:
        raise Refusal("The rules changed just now, so the term was not frozen. Try again.")
    if regrade := db.scalar(select(Regrade.id).filter_by(term_id=term.id, state=RegradeState.OPEN)):
        raise Refusal(f"Regrade {regrade} is not applied yet; apply or discard it, then freeze the term.")
    unfinished = Run.finished_at.is_(None) & Run.counts & among(Run.enrolment_id, term.id, None)
    if waiting := db.scalar(select(func.count()).where(unfinished)):
        raise Refusal(
            f"Grading has not finished for {counted(waiting, 'upload')}; freeze the term once it has."
        )
    give_first_grades(db, term, by_id, "The term was frozen")
    term.frozen_at, term.kept_json = now(), files
    db.add(AuditRecord(term_id=term.id, actor_id=by_id, action="term", old="open", new="frozen"))


def thaw(db: Session, term: Term, reason: str, by_id: int | None = None) -> None:
    """Once a later term has the folder, marks, credit and exams can change again, but nothing is graded."""
    reason, term = checked_reason(reason, needed=True), _locked(db, term)
    if not term.frozen_at:
        raise Refusal(f"{term.slug} is not frozen.")
    term.frozen_at = None
    if find_term(db, term.course) is term:
        term.kept_json = None
    db.add(
        AuditRecord(term_id=term.id, actor_id=by_id, action="term", old="frozen", new="open", reason=reason)
    )


def _locked(db: Session, term: Term) -> Term:
    return db.get_one(Term, term.id, with_for_update={"key_share": True}, populate_existing=True)
