"""Queues a regrade's runs, and follows them."""

from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import delete, func, insert, select
from sqlalchemy.orm import Session

from grader.accounts.people import enrolment_of
from grader.jobs.queue import REGRADE
from grader.refusal import Refusal
from grader.scores import within
from grader.store.database import Database
from grader.store.models import Regrade, RegradeState, Run, RunState, Submission, Term
from grader.terms import declare_current, require_assignment, suite_of


@dataclass(frozen=True)
class Selection:
    """Nothing named means everything."""

    assignments: tuple[str, ...] = ()
    usernames: tuple[str, ...] = ()

    def __str__(self) -> str:
        what, whose = ", ".join(self.assignments), ", ".join(self.usernames)
        return f"{what or 'all assignments'} of {whose or 'everybody'}"


class Progress(NamedTuple):
    total: int
    done: int
    failed: int  # through a fault of ours; their old results stay

    @property
    def finished(self) -> bool:
        return self.done + self.failed == self.total


def start_regrade(database: Database, term: Term, selection: Selection, by_id: int | None = None) -> Regrade:
    """An upload that still waits for its first result is left out: it will get the current checks anyway."""
    with database.reading() as db:
        chosen = _submissions(db, term, selection)
    if not chosen:
        raise Refusal(f"There is nothing to regrade: {term.slug} has no graded upload for {selection}.")
    fingerprints = {slug: suite_of(term, slug).fingerprint(term.seed) for slug in {row[2] for row in chosen}}
    with database.writing() as db:
        for slug in sorted(fingerprints):
            declare_current(db, term.id, slug, fingerprints[slug])
        regrade = Regrade(term_id=term.id, selection=str(selection), started_by_id=by_id)
        db.add(regrade)
        db.flush()
        db.execute(
            insert(Run).values(regrade_id=regrade.id, counts=False, priority=REGRADE),
            [{"submission_id": submission, "enrolment_id": person} for submission, person, _ in chosen],
        )
    return regrade


def progress(db: Session, regrade_id: int) -> Progress:
    rows = db.execute(select(Run.state, func.count()).where(Run.regrade_id == regrade_id).group_by(Run.state))
    counts = dict(rows.all())
    return Progress(sum(counts.values()), counts.get(RunState.DONE, 0), counts.get(RunState.FAILED, 0))


def open_regrade(db: Session, regrade_id: int) -> Regrade:
    """Locked until the transaction ends, so that it is decided only once."""
    regrade = db.get_one(Regrade, regrade_id, with_for_update={"key_share": True}, populate_existing=True)
    if regrade.state is not RegradeState.OPEN:
        raise Refusal(f"Regrade {regrade_id} is already {regrade.state}.")
    return regrade


def discard_regrade(db: Session, regrade_id: int) -> None:
    open_regrade(db, regrade_id).state = RegradeState.DISCARDED
    db.execute(delete(Run).where(Run.regrade_id == regrade_id, Run.finished_at.is_(None)))


def _submissions(db: Session, term: Term, selection: Selection) -> list[tuple[int, int, str]]:
    for slug in selection.assignments:
        require_assignment(term, slug)
    people = []
    for username in selection.usernames:
        if (enrolment := enrolment_of(db, term.slug, username)) is None:
            raise Refusal(f"Nobody in {term.slug} has the username {username!r}.")
        people.append(enrolment.id)
    slugs = selection.assignments or list(term.rules.assignments)
    rows = db.execute(
        select(Submission.id, Submission.enrolment_id, Submission.assignment)
        .join(Submission.run)
        .where(within(Submission.enrolment_id, Submission.assignment, term.id, people or None, slugs))
        .where(Run.finished_at.is_not(None))
        .order_by(Submission.assignment, Submission.id)  # one assignment at a time keeps the workers warm
    )
    return [(submission, person, slug) for submission, person, slug in rows]
