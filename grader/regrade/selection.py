"""Which submissions a regrade takes, and which have results from older checks."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from grader.accounts.people import enrolment_of
from grader.course.tables import suggestion
from grader.judge.report import Verdict
from grader.refusal import Refusal
from grader.store.models import Enrolment, Role, Run, RunState, Submission, Term
from grader.terms import require_assignment

VERDICTS = {verdict.value: {verdict} for verdict in Verdict} | {"not_passed": set(Verdict) - {Verdict.PASSED}}


@dataclass(frozen=True)
class Selection:
    """An upload must meet every part that is given. Staff's own uploads are taken only by username."""

    assignments: tuple[str, ...] = ()
    usernames: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()  # as they are now
    verdicts: tuple[str, ...] = ()  # keys of VERDICTS
    older: bool = False  # only results that the current checks did not give

    def __str__(self) -> str:
        parts = [", ".join(self.assignments) or "all assignments"]
        for label, names in (("of", self.usernames), ("group", self.groups), ("verdict", self.verdicts)):
            parts += [f"{label} {', '.join(names)}"] if names else []
        return "; ".join(parts + (["graded by older checks"] if self.older else []))


def lab_groups(db: Session, term_id: int) -> list[str]:
    groups = db.scalars(select(Enrolment.lab_group).where(Enrolment.term_id == term_id).distinct())
    return sorted(filter(None, groups))


def candidates(db: Session, term: Term, selection: Selection) -> list[tuple[int, int, str, str | None]]:
    """Submission, enrolment, assignment and fingerprint, before `older` is applied.

    An upload that still waits for its first result is left out: it will get the current checks anyway.
    """
    for slug in selection.assignments:
        require_assignment(term, slug)
    query = select(Submission.id, Submission.enrolment_id, Submission.assignment, Run.fingerprint)
    query = query.join(Submission.run).join(Submission.enrolment)
    query = query.where(
        Enrolment.term_id == term.id,
        Run.finished_at.is_not(None),
        Submission.assignment.in_(selection.assignments or list(term.rules.assignments)),
        Enrolment.id.in_([_enrolment_id(db, term, name) for name in selection.usernames])
        if selection.usernames
        else Enrolment.role == Role.STUDENT,
    )
    if selection.groups:
        _require("lab group", selection.groups, lab_groups(db, term.id))
        query = query.where(Enrolment.lab_group.in_(selection.groups))
    if selection.verdicts:
        _require("verdict", selection.verdicts, list(VERDICTS))
        query = query.where(Run.verdict.in_({one for name in selection.verdicts for one in VERDICTS[name]}))
    # One assignment at a time keeps the workers warm.
    return list(db.execute(query.order_by(Submission.assignment, Submission.id)))


def older_results(db: Session, term: Term, fingerprints: Mapping[str, str]) -> dict[str, int]:
    """How many students' uploads were graded by other checks than these, by assignment in course order."""
    counts: Counter[str] = Counter()
    for slug, fingerprint, count in db.execute(
        select(Submission.assignment, Run.fingerprint, func.count())
        .join(Submission.run)
        .join(Submission.enrolment)
        .where(Enrolment.term_id == term.id, Enrolment.role == Role.STUDENT, Run.state == RunState.DONE)
        .group_by(Submission.assignment, Run.fingerprint)
    ):
        if fingerprint != fingerprints.get(slug):
            counts[slug] += count
    return {slug: counts[slug] for slug in term.rules.assignments if counts[slug]}


def _enrolment_id(db: Session, term: Term, username: str) -> int:
    if (enrolment := enrolment_of(db, term.slug, username)) is None:
        raise Refusal(f"Nobody in {term.slug} has the username {username!r}.")
    return enrolment.id


def _require(kind: str, names: tuple[str, ...], known: list[str]) -> None:
    for name in names:
        if name not in known:
            raise Refusal(f"There is no {kind} {name!r}; {suggestion(name, known)}")
