"""The queue is the table of runs. A message from a broker or a pipe only says that it is worth a look."""

import secrets
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, exists, or_, select, update
from sqlalchemy.orm import Session, aliased

from grader.judge.report import Report, Verdict
from grader.store.columns import now
from grader.store.models import Run, RunState

LIVE, REGRADE = 0, 1  # priorities
LEASE = timedelta(seconds=15)
PAUSE = timedelta(seconds=1)
MAX_ATTEMPTS = 5

_unfinished = Run.finished_at.is_(None)
_ahead = aliased(Run)


@dataclass(frozen=True)
class Claim:
    run_id: int
    submission_id: int
    enrolment_id: int
    priority: int
    attempts: int
    lease: str


def claim(db: Session, worker: str) -> Claim | None:
    """Takes the next run: uploads before regrades, students in turn, and one upload of each at a time."""
    moment = now()
    behind_own_upload = exists().where(
        _ahead.finished_at.is_(None),
        _ahead.enrolment_id == Run.enrolment_id,
        _ahead.priority == LIVE,
        _ahead.id != Run.id,
        or_(_ahead.state == RunState.RUNNING, (_ahead.id < Run.id) & (_ahead.turn_at <= moment)),
    )
    row = db.execute(
        select(Run.id, Run.submission_id, Run.enrolment_id, Run.priority, Run.attempts + 1)
        .where(_unfinished, Run.state == RunState.QUEUED, Run.turn_at <= moment, ~behind_own_upload)
        .order_by(Run.priority, Run.turn_at, Run.id)
        .limit(1)
        .with_for_update(skip_locked=True, key_share=True, of=Run)
    ).first()
    if row is None:
        return None
    taken = Claim(*row, lease=secrets.token_hex(8))
    _change(
        db,
        Run.id == taken.run_id,
        state=RunState.RUNNING,
        attempts=taken.attempts,
        lease=taken.lease,
        lease_until=moment + LEASE,
        worker=worker,
        started_at=moment,
    )
    return taken


def renew(db: Session, held: Claim) -> None:
    _change(db, _still(held), lease_until=now() + LEASE)


def finish(db: Session, held: Claim, report: Report, fingerprint: str) -> bool:
    """False, with nothing recorded, if the lease has passed to another worker."""
    if not _change(db, _still(held), **outcome(report, fingerprint), lease=None, trouble=None):
        return False
    if held.priority == LIVE:
        _send_to_back(db, held.enrolment_id)
    return True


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


def put_back(db: Session, held: Claim, why: str) -> None:
    """For a run that this worker cannot do, through no fault of the run: no attempt is used."""
    waiting = {"state": RunState.QUEUED, "lease": None, "turn_at": now() + PAUSE}
    _change(db, _still(held), **waiting, attempts=held.attempts - 1, trouble=why)


def fail(db: Session, held: Claim, why: str) -> None:
    _retry_or_give_up(db, _still(held), why)


def sweep(db: Session) -> None:
    """Takes back the runs of workers that have gone silent."""
    expired = _unfinished & (Run.state == RunState.RUNNING) & (Run.lease_until < now())
    _retry_or_give_up(db, expired, "The worker stopped while it was grading this.")


def has_waiting(db: Session) -> bool:
    return bool(db.scalar(select(exists().where(_unfinished, Run.state == RunState.QUEUED))))


def retry(db: Session, run_id: int) -> None:
    """Gives a failed run a fresh set of attempts."""
    failed = (Run.id == run_id) & (Run.state == RunState.FAILED)
    _change(db, failed, state=RunState.QUEUED, attempts=0, finished_at=None, turn_at=now())


def _retry_or_give_up(db: Session, which: ColumnElement[bool], why: str) -> None:
    spent = which & (Run.attempts >= MAX_ATTEMPTS)
    _change(db, spent, state=RunState.FAILED, lease=None, trouble=why, finished_at=now())
    _change(db, which, state=RunState.QUEUED, lease=None, trouble=why, turn_at=now() + PAUSE)


def _send_to_back(db: Session, enrolment_id: int) -> None:
    waiting = _unfinished & (Run.enrolment_id == enrolment_id) & (Run.priority == LIVE)
    _change(db, waiting & (Run.turn_at < now()), turn_at=now())


def _still(held: Claim) -> ColumnElement[bool]:
    return (Run.id == held.run_id) & (Run.lease == held.lease)


def _change(db: Session, which: ColumnElement[bool], **values: Any) -> int:
    return db.connection().execute(update(Run).where(which).values(values)).rowcount
