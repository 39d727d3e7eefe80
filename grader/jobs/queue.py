"""The queue is the table of runs. A message from a broker or a pipe only says that it is worth a look."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, bindparam, exists, or_, select, update
from sqlalchemy.orm import Session, aliased

from grader.judge.report import Report, Verdict
from grader.store.columns import Instant, now
from grader.store.models import Enrolment, Run, RunState, Submission

LIVE, REGRADE = 0, 1  # priorities
LEASE = timedelta(seconds=15)
PAUSE = timedelta(seconds=1)
PATIENCE = timedelta(seconds=1)  # after this, an upload may have to give way to another
MAX_ATTEMPTS = 5

_unfinished = Run.finished_at.is_(None)
_ahead = aliased(Run)
_moment = bindparam("moment", type_=Instant)
_due = _unfinished & (Run.state == RunState.QUEUED) & (Run.turn_at <= _moment)
_behind_own_upload = exists().where(
    _ahead.finished_at.is_(None),
    _ahead.enrolment_id == Run.enrolment_id,
    _ahead.priority == LIVE,
    _ahead.id != Run.id,
    or_(_ahead.state == RunState.RUNNING, (_ahead.id < Run.id) & (_ahead.turn_at <= _moment)),
)
# An upload that only waits for its checks comes round every second: no long run could end between.
_urgent = (Run.priority == LIVE) & (Run.trouble.is_(None) | (Run.attempts > 0))
_in_turn = (
    select(Run.id, Run.submission_id, Run.enrolment_id, Run.priority, Run.attempts + 1)
    .where(_due)
    .order_by(Run.priority, Run.turn_at, Run.id)
    .with_for_update(skip_locked=True, key_share=True, of=Run)
)
_next = _in_turn.where(~_behind_own_upload).limit(1)

_held, _other = aliased(Run), aliased(Run)
_began = select(_held.started_at).where(_held.id == bindparam("held")).scalar_subquery()
_grading = exists().where(
    _other.finished_at.is_(None), _other.priority == LIVE, _other.state == RunState.RUNNING
)
_began_last = _grading.where(_other.started_at < _began) & ~_grading.where(_other.started_at > _began)
_is_slow = _began < bindparam("a_while_ago", type_=Instant)
# What a run of each priority gives way to. An upload does only if all that are being graded are slow and it
# began last. So the oldest always ends, and each new upload costs at most one run its progress.
_outranks = {
    REGRADE: _urgent,
    LIVE: (Run.priority == LIVE) & Run.started_at.is_(None) & _is_slow & _began_last,
}
_any_due = select(Run.id).where(_due, ~_behind_own_upload).limit(1)

_take = (
    update(Run)
    .where(Run.id.in_(bindparam("runs", expanding=True)))
    .values(state=RunState.RUNNING, attempts=Run.attempts + 1)
)
_finish = (
    update(Run)
    .where(Run.id == bindparam("run"), Run.lease == bindparam("held"))
    .values(lease=None, trouble=None)
)
_send_to_back = (
    update(Run)
    .where(_unfinished, Run.enrolment_id == bindparam("person"), Run.priority == LIVE, Run.turn_at < _moment)
    .values(turn_at=_moment)
)


@dataclass(frozen=True)
class Claim:
    run_id: int
    submission_id: int
    enrolment_id: int
    priority: int
    attempts: int
    lease: str


def claim(db: Session, worker: str, *, instead_of: Claim | None = None) -> Claim | None:
    """Takes the next run: uploads before regrades, students in turn, and one upload of each at a time."""
    query = _next.where(_outranks[instead_of.priority]) if instead_of else _next
    row = db.execute(query, _just_now(instead_of)).first()
    if row is None:
        return None
    taken = Claim(*row, lease=secrets.token_hex(8))
    _lease(db, [taken], worker)
    return taken


def claim_batch(db: Session, worker: str, most: int) -> list[Claim]:
    """The next run and, in a regrade, those of the same assignment that follow it.

    A run that has had an attempt goes alone, so one that kills its worker costs the others just one.
    """
    first = claim(db, worker)
    if first is None:
        return []
    if first.priority == LIVE or first.attempts > 1 or most == 1:
        return [first]
    following = _in_turn.where(Run.priority == REGRADE, Run.attempts == 0).limit(most - 1)
    rest = [Claim(*row, lease=first.lease) for row in db.execute(following, {"moment": now()})]
    places = db.execute(
        select(Submission.id, Enrolment.term_id, Submission.assignment)
        .join(Submission.enrolment)
        .where(Submission.id.in_([held.submission_id for held in (first, *rest)]))
    )
    place = {submission_id: (term_id, slug) for submission_id, term_id, slug in places}
    if rest := [held for held in rest if place[held.submission_id] == place[first.submission_id]]:
        _lease(db, rest, worker)
    return [first, *rest]


def renew(db: Session, *claims: Claim) -> None:
    _change(db, _still(*claims), lease_until=now() + LEASE)


def finish(db: Session, held: Claim, report: Report, fingerprint: str) -> bool:
    """False, with nothing recorded, if the lease has passed to another worker."""
    if not db.connection().execute(_finish, _ending(held, report, fingerprint)).rowcount:
        return False
    if held.priority == LIVE:
        db.connection().execute(_send_to_back, {"person": held.enrolment_id, "moment": now()})
    return True


def finish_regraded(db: Session, reports: Mapping[Claim, Report], fingerprint: str) -> None:
    """`finish` for many runs of a regrade at once."""
    if reports:
        db.connection().execute(_finish, [_ending(*pair, fingerprint) for pair in reports.items()])


def outcome(report: Report, fingerprint: str) -> dict[str, Any]:
    """The columns of a run that has just produced this report."""
    return {
        "state": RunState.DONE,
        "finished_at": now(),
        "fingerprint": fingerprint,
        "verdict": report.verdict,
        "share": report.share,
        "failures": {c.name: c.mistake for c in report.checks if c.verdict is not Verdict.PASSED},
        "report_json": msgspec.json.encode(report).decode(),
    }


def put_back(db: Session, claims: Sequence[Claim], obstacle: str | None = None) -> None:
    """Uses no attempt. They go to the back of the line, after a pause if something is in their way."""
    if claims:
        turn = now() + PAUSE if obstacle else now()
        waiting = {"state": RunState.QUEUED, "lease": None, "turn_at": turn}
        _change(db, _still(*claims), **waiting, attempts=Run.attempts - 1, trouble=obstacle)


def fail(db: Session, held: Claim, why: str) -> None:
    _retry_or_give_up(db, _still(held), why)


def sweep(db: Session) -> None:
    """Takes back the runs of workers that have gone silent."""
    expired = _unfinished & (Run.state == RunState.RUNNING) & (Run.lease_until < now())
    _retry_or_give_up(db, expired, "The worker stopped while it was grading this.")


def has_waiting(db: Session) -> bool:
    return bool(db.scalar(select(exists().where(_unfinished, Run.state == RunState.QUEUED))))


def must_give_way(db: Session, held: Claim) -> bool:
    return db.scalar(_any_due.where(_outranks[held.priority]), _just_now(held)) is not None


def retry(db: Session, run_id: int) -> None:
    """Gives a failed run a fresh set of attempts."""
    start_afresh(db, (Run.id == run_id) & (Run.state == RunState.FAILED))


def retry_assignment(db: Session, term_id: int, slug: str) -> None:
    """Does the same for every upload that is without a result through a fault of ours."""
    uploads = select(Submission.id).join(Submission.enrolment)
    uploads = uploads.where(Enrolment.term_id == term_id, Submission.assignment == slug)
    start_afresh(db, Run.submission_id.in_(uploads) & Run.counts & (Run.state == RunState.FAILED))


def start_afresh(db: Session, which: ColumnElement[bool]) -> None:
    _change(db, which, state=RunState.QUEUED, attempts=0, finished_at=None, turn_at=now())


def _just_now(held: Claim | None) -> dict[str, Any]:
    return {"moment": now(), "a_while_ago": now() - PATIENCE, "held": held and held.run_id}


def _lease(db: Session, claims: Sequence[Claim], worker: str) -> None:
    lease = {"lease": claims[0].lease, "lease_until": now() + LEASE, "worker": worker, "started_at": now()}
    db.connection().execute(_take, {"runs": [held.run_id for held in claims], **lease})


def _ending(held: Claim, report: Report, fingerprint: str) -> dict[str, Any]:
    return {"run": held.run_id, "held": held.lease, **outcome(report, fingerprint)}


def _retry_or_give_up(db: Session, which: ColumnElement[bool], why: str) -> None:
    spent = which & (Run.attempts >= MAX_ATTEMPTS)
    _change(db, spent, state=RunState.FAILED, lease=None, trouble=why, finished_at=now())
    _change(db, which, state=RunState.QUEUED, lease=None, trouble=why, turn_at=now() + PAUSE)


def _still(*claims: Claim) -> ColumnElement[bool]:
    return Run.id.in_([held.run_id for held in claims]) & Run.lease.in_({held.lease for held in claims})


def _change(db: Session, which: ColumnElement[bool], **values: Any) -> None:
    db.connection().execute(update(Run).where(which).values(values))
