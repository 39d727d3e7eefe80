"""Reads what some claimed runs need, and records what became of them, in one transaction each."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session

from grader.accounts.people import lock_enrolments
from grader.intake.limits import MB
from grader.intake.upload import File
from grader.jobs import queue
from grader.judge.report import Report
from grader.scores import rescore
from grader.store.models import CurrentChecks, Enrolment, Submission, SubmittedFile, Term
from grader.terms import current_fingerprints

OTHER_CHECKS = "Waiting for a worker that has the same checks and package versions as the server."

_place = (
    select(Submission.assignment, Term, CurrentChecks.fingerprint, Submission.on_behalf_by_id)
    .join(Submission.enrolment)
    .join(Enrolment.term)
    .outerjoin(
        CurrentChecks,
        (CurrentChecks.term_id == Term.id) & (CurrentChecks.assignment == Submission.assignment),
    )
    .where(Submission.id == bindparam("submission"))
)
_small = (
    select(SubmittedFile.submission_id)
    .where(SubmittedFile.submission_id.in_(bindparam("submissions", expanding=True)))
    .group_by(SubmittedFile.submission_id)
    .having(func.sum(func.length(SubmittedFile.data)) <= MB)
)
_small_files = (
    select(SubmittedFile.submission_id, SubmittedFile.name, SubmittedFile.data)
    .where(SubmittedFile.submission_id.in_(_small))
    .order_by(SubmittedFile.submission_id, SubmittedFile.position)
)


@dataclass
class Batch:
    """Runs of one assignment: one upload, or some of a regrade."""

    claims: Sequence[queue.Claim]
    term: Term
    slug: str
    fingerprint: str | None  # of the checks that the server has
    own_upload: bool  # not made by staff for the student
    small_uploads: dict[int, list[File]]  # by submission; large ones are read one at a time
    reports: dict[queue.Claim, Report] = field(default_factory=dict)
    faults: dict[queue.Claim, str] = field(default_factory=dict)  # our own
    obstacle: str | None = None  # why this worker cannot grade the assignment


def load_batch(db: Session, claims: Sequence[queue.Claim]) -> Batch:
    submissions = [held.submission_id for held in claims]
    slug, term, fingerprint, on_behalf_by = db.execute(_place, {"submission": submissions[0]}).one()
    files = defaultdict(list)
    for submission_id, name, data in db.execute(_small_files, {"submissions": submissions}):
        files[submission_id].append(File(name, data))
    return Batch(claims, term, slug, fingerprint, on_behalf_by is None, files)


def record_batch(db: Session, batch: Batch) -> None:
    """Ends every claim. A run that was not reached goes back, and so do all if the checks have changed."""
    term_id, first = batch.term.id, batch.claims[0]
    if first.priority == queue.LIVE:
        lock_enrolments(db, term_id, [first.enrolment_id])
    if not batch.fingerprint or batch.fingerprint != current_fingerprints(db, term_id).get(batch.slug):
        queue.put_back(db, batch.claims, batch.obstacle or OTHER_CHECKS)
        return
    if first.priority != queue.LIVE:
        queue.finish_regraded(db, batch.reports, batch.fingerprint)
    elif batch.reports and queue.finish(db, first, batch.reports[first], batch.fingerprint):
        rescore(db, term_id, [first.enrolment_id], [batch.slug], own_upload=batch.own_upload, locked=True)
    for held, why in batch.faults.items():
        queue.fail(db, held, why)
    rest = [held for held in batch.claims if held not in batch.reports and held not in batch.faults]
    queue.put_back(db, rest, batch.obstacle)
