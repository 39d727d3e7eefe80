"""Queues a regrade's runs, follows them, and pauses, resumes or drops them. No score changes here."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, func, insert, select, update
from sqlalchemy.orm import Session

from grader.accounts.people import lock_enrolments
from grader.jobs import queue
from grader.refusal import Refusal
from grader.regrade.selection import Selection, candidates
from grader.store.columns import now
from grader.store.database import Database
from grader.store.models import CurrentChecks, Regrade, RegradeState, Run, RunState, Submission, Term, User
from grader.terms import declare_current, suite_of


class Progress(NamedTuple):
    total: int
    done: int
    failed: int  # through a fault of ours; their old results stay
    paused: int
    outdated: int  # done, but the checks have been edited again since; counted once all have ended
    trouble: str | None  # of some run that waits or has failed; for staff alone

    @property
    def finished(self) -> bool:
        return self.done + self.failed == self.total


def start_regrade(database: Database, term: Term, selection: Selection, by_id: int | None = None) -> Regrade:
    with database.reading() as db:
        found = candidates(db, term, selection)
    fingerprints = _fingerprints(term, {slug for _, _, slug, _ in found})
    chosen = [
        (submission, person)
        for submission, person, slug, fingerprint in found
        if not (selection.older and fingerprint == fingerprints[slug])
    ]
    if not chosen:
        raise Refusal(f"There is nothing to regrade: no graded upload in {term.slug} matches ({selection}).")
    with database.writing() as db:
        lock_enrolments(db, term.id, {person for _, person in chosen})
        _declare(db, term, fingerprints)
        return queue_regrade(db, term, selection, chosen, by_id)


def queue_regrade(
    db: Session, term: Term, selection: Selection, chosen: Iterable[tuple[int, int]], by_id: int | None
) -> Regrade:
    """`chosen` holds the ids of submissions, each with that of its enrolment."""
    regrade = Regrade(term_id=term.id, selection=str(selection), started_by_id=by_id)
    db.add(regrade)
    db.flush()
    db.connection().execute(
        insert(Run).values(regrade_id=regrade.id, counts=False, priority=queue.REGRADE, turn_at=now()),
        [{"submission_id": submission, "enrolment_id": person} for submission, person in chosen],
    )
    return regrade


def find_regrade(db: Session, term: Term, regrade_id: int) -> Regrade:
    regrade = db.get(Regrade, regrade_id)
    if regrade is None or regrade.term_id != term.id:
        raise Refusal(f"{term.slug} has no regrade {regrade_id}.")
    return regrade


def list_regrades(db: Session, term: Term) -> list[tuple[Regrade, str | None]]:
    """Newest first, each with the name of whoever started it on the site."""
    query = select(Regrade, User.name).outerjoin(User, User.id == Regrade.started_by_id)
    return list(db.execute(query.where(Regrade.term_id == term.id).order_by(Regrade.id.desc())))


def progress(db: Session, regrade_id: int) -> Progress:
    ours = Run.regrade_id == regrade_id
    rows = db.execute(
        select(Run.state, func.count(), func.max(Run.trouble)).where(ours).group_by(Run.state)
    ).all()
    counts = {state: count for state, count, _ in rows}
    done, failed, paused = (counts.get(one, 0) for one in (RunState.DONE, RunState.FAILED, RunState.PAUSED))
    trouble = next((why.strip().rpartition("\n")[2] for _, _, why in rows if why), None)
    so_far = Progress(sum(counts.values()), done, failed, paused, 0, trouble)
    if not so_far.finished:
        return so_far
    return so_far._replace(outdated=db.execute(select(func.count()).where(ours, _outdated())).scalar_one())


def lock_regrade(db: Session, regrade_id: int, state: RegradeState = RegradeState.OPEN) -> Regrade:
    """Locked until the transaction ends, so that it is decided only once."""
    regrade = db.get_one(Regrade, regrade_id, with_for_update={"key_share": True}, populate_existing=True)
    if regrade.state is not state:
        words = "not applied yet" if regrade.state is RegradeState.OPEN else f"already {regrade.state}"
        raise Refusal(f"Regrade {regrade_id} is {words}.")
    return regrade


def pause_regrade(db: Session, regrade_id: int) -> None:
    """Results so far are kept. Runs that are being graded lose their lease, so they record nothing."""
    lock_regrade(db, regrade_id)
    db.execute(update(Run).where(_unfinished(regrade_id)).values(state=RunState.PAUSED, lease=None))


def resume_regrade(database: Database, term: Term, regrade_id: int) -> None:
    """Queues what was paused, what failed, and what was graded before a further edit of the checks."""
    ours = Run.regrade_id == regrade_id
    with database.reading() as db:
        slugs = db.scalars(select(Submission.assignment).join_from(Run, Submission).where(ours).distinct())
        fingerprints = _fingerprints(term, set(slugs) & term.rules.assignments.keys())
    with database.writing() as db:
        lock_regrade(db, regrade_id)
        _declare(db, term, fingerprints)
        queue.start_afresh(db, ours & (Run.state.in_([RunState.PAUSED, RunState.FAILED]) | _outdated()))


def discard_regrade(db: Session, regrade_id: int) -> None:
    lock_regrade(db, regrade_id).state = RegradeState.DISCARDED
    db.execute(delete(Run).where(_unfinished(regrade_id)))


def _unfinished(regrade_id: int) -> ColumnElement[bool]:
    """But for those that a worker is writing to just now: waiting for them could deadlock."""
    runs = select(Run.id).where(Run.regrade_id == regrade_id, Run.finished_at.is_(None))
    return Run.id.in_(runs.correlate(None).with_for_update(skip_locked=True))


def _outdated() -> ColumnElement[bool]:
    current = select(CurrentChecks.fingerprint).where(
        Submission.id == Run.submission_id,
        Regrade.id == Run.regrade_id,
        CurrentChecks.term_id == Regrade.term_id,
        CurrentChecks.assignment == Submission.assignment,
    )
    return (Run.state == RunState.DONE) & (Run.fingerprint != current.correlate(Run).scalar_subquery())


def _fingerprints(term: Term, slugs: Iterable[str]) -> dict[str, str]:
    return {slug: suite_of(term, slug).fingerprint(term.seed) for slug in sorted(slugs)}


def _declare(db: Session, term: Term, fingerprints: Mapping[str, str]) -> None:
    for slug, fingerprint in fingerprints.items():
        declare_current(db, term.id, slug, fingerprint)
