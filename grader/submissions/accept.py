"""Accepts an upload: its files and its queued run are one commit. A refused upload spends no attempt."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from grader.accounts.people import lock_enrolments
from grader.intake.limits import MAX_UPLOAD_BYTES, MB
from grader.intake.upload import File
from grader.jobs.queue import LIVE
from grader.refusal import Refusal
from grader.scores import Facts, load_facts
from grader.scoring.offer import Offer, offer
from grader.store.database import Database
from grader.store.models import Enrolment, Run, Submission, SubmittedFile, Term
from grader.submissions.history import upload_times
from grader.terms import current_fingerprints, declare_current, require_folder, suite_of

MAX_HOURS = 1000
TOO_LARGE = f"The upload is larger than {MAX_UPLOAD_BYTES // MB} MB. Leave out data files and pictures."

_same_form = select(Submission.id).where(
    Submission.enrolment_id == bindparam("person"), Submission.request_key == bindparam("key")
)


@dataclass(frozen=True)
class HandIn:
    files: Sequence[File]
    at: datetime  # when its last byte arrived
    form_id: str  # the same when one form is posted twice
    hours: Decimal | None = None
    llm_log: str | None = None

    def key(self) -> str:
        """Includes the contents: an old form that is sent again with other files is a new upload."""
        files = [(file.name, hashlib.sha256(file.data).digest()) for file in self.files]
        return hashlib.sha256(ascii((self.form_id, self.hours, self.llm_log, files)).encode()).hexdigest()


def submit(database: Database, student: Enrolment, slug: str, hand_in: HandIn) -> int:
    """Returns the submission's id once it is on disk. Staff may try an assignment whatever its dates."""
    term = student.term
    fingerprint = inspect(term, slug, hand_in)
    with database.writing() as db:
        lock_enrolments(db, term.id, [student.id])
        if repeated := stored_before(db, student, hand_in):
            return repeated
        deal = next_offer(db, student, slug, hand_in.at)
        if not (deal.accepted or student.is_staff):
            raise Refusal(deal.reason)
        return store(db, student, slug, hand_in, fingerprint).id


def stored_before(db: Session, student: Enrolment, hand_in: HandIn) -> int | None:
    """The id of the submission that the same form has already made."""
    return db.scalar(_same_form, {"person": student.id, "key": hand_in.key()})


def inspect(term: Term, slug: str, hand_in: HandIn) -> str | None:
    """Refuses what cannot be graded, and returns the fingerprint of the checks. Slow: hold no transaction.

    While the checks are broken it returns None. The upload is then kept, with its time, and waits for them.
    """
    require_folder(term)
    if not hand_in.files:
        raise Refusal("Choose a file to upload.")
    if sum(len(file.data) for file in hand_in.files) > MAX_UPLOAD_BYTES:
        raise Refusal(TOO_LARGE)
    if hand_in.hours is not None and not 0 <= hand_in.hours <= MAX_HOURS:
        raise Refusal(f"Hours spent should be from 0 to {MAX_HOURS}.")
    try:
        suite = suite_of(term, slug)
    except Refusal:
        return None
    suite.read(hand_in.files)
    return suite.fingerprint(term.seed)


def store(
    db: Session,
    student: Enrolment,
    slug: str,
    hand_in: HandIn,
    fingerprint: str | None,
    on_behalf_by_id: int | None = None,
) -> Submission:
    """Asks no rule. The caller holds the student's lock, and announces the run after committing."""
    if fingerprint or slug not in current_fingerprints(db, student.term_id):
        declare_current(db, student.term_id, slug, fingerprint or "")
    submission = Submission(
        enrolment_id=student.id,
        assignment=slug,
        number=len(upload_times(db, student.id)[slug]) + 1,
        uploaded_at=hand_in.at,
        on_behalf_by_id=on_behalf_by_id,
        lab_group=student.lab_group,
        request_key=hand_in.key(),
        hours=hand_in.hours,
        llm_log=hand_in.llm_log,
    )
    db.add(submission)
    db.flush()
    db.add_all(
        SubmittedFile(submission_id=submission.id, position=position, name=file.name, data=file.data)
        for position, file in enumerate(hand_in.files)
    )
    db.add(Run(submission_id=submission.id, enrolment_id=student.id, counts=True, priority=LIVE))
    return submission


def next_offer(db: Session, student: Enrolment, slug: str, at: datetime) -> Offer:
    """What this student's upload at that time would earn, or why it would be refused."""
    facts = load_facts(db, student.term_id, [student.id], [slug]).get((student.id, slug), Facts())
    deal = offer(
        student.term.rules,
        slug,
        at,
        group=student.lab_group,
        extension=facts.extension,
        graces=facts.graces,
        earlier=upload_times(db, student.id)[slug],
    )
    if deal.accepted and (facts.marks.excused or facts.marks.override):
        cause = "You are excused from this" if facts.marks.excused else "Staff have set this score"
        return Offer(True, f"{cause}, so an upload gets feedback and changes no points.")
    return deal
