"""The class's uploads. Each distinct one is really graded, once; identical uploads share its report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from random import Random
from typing import Any

from sqlalchemy.orm import Session

from grader.demo.samples import as_files
from grader.intake.upload import File
from grader.jobs.queue import LIVE, outcome
from grader.judge.judge import Judge
from grader.judge.suite import Suite
from grader.scoring.schedule import Schedule, schedule
from grader.store.columns import now
from grader.store.models import Enrolment, Run, Submission, SubmittedFile, Term
from grader.terms import declare_current

MISTAKES = 3  # of each assignment
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Version:
    files: Sequence[File]
    result: dict[str, Any]  # the columns of its run


def graded_versions(judge: Judge, suite: Suite, seed: int, *, wrong: bool) -> list[Version]:
    """The right one first. Mistakes in the last functions spoil few others, so they are quick to diagnose."""
    mistakes = {one.function: one for one in reversed(suite.mistakes) if wrong and not one.slow}
    sources = [suite.solution, *map(suite.spoiled, list(mistakes.values())[:MISTAKES])]
    return [
        Version(files, outcome(judge.grade(suite, suite.read(files), seed), suite.fingerprint(seed)))
        for files in map(as_files, sources)
    ]


def add_uploads(
    db: Session,
    term: Term,
    slug: str,
    versions: list[Version],
    diligence: dict[Enrolment, float],
    rng: Random,
) -> None:
    declare_current(db, term.id, slug, versions[0].result["fingerprint"])
    policy, dates = term.rules.assignments[slug], schedule(term.rules, slug)
    uploads = []
    for student, care in diligence.items():
        hours = Decimal(round(2 * rng.uniform(2, 5) / (care + 0.2))) / 2
        for number, (at, version) in enumerate(_attempts(dates, versions, care, rng), 1):
            submission = Submission(
                enrolment_id=student.id,
                assignment=slug,
                number=number,
                uploaded_at=at,
                lab_group=student.lab_group,
                request_key=f"demo-{slug}-{number}",
                hours=hours + number if policy.ask_hours and care > 0.4 else None,
            )
            uploads.append((submission, version))
    db.add_all(submission for submission, _ in uploads)
    db.flush()
    for submission, version in uploads:
        times = dict.fromkeys(("queued_at", "started_at", "finished_at"), submission.uploaded_at)
        place = {"enrolment_id": submission.enrolment_id, "priority": LIVE, "counts": True, "attempts": 1}
        db.add(Run(submission_id=submission.id, **place, **version.result | times))
        db.add_all(
            SubmittedFile(submission_id=submission.id, position=position, name=file.name, data=file.data)
            for position, file in enumerate(version.files)
        )


def _attempts(
    dates: Schedule, versions: list[Version], care: float, rng: Random
) -> Iterator[tuple[datetime, Version]]:
    """Careful students start early and slip less; the others start near the deadline, and some give up."""
    right, *wrong = versions
    release = dates.release or now() - 14 * _DAY
    span = (dates.due or now()) - release
    at = release + span * max(0.05, rng.gauss(1.25 - 0.85 * care, 0.14))
    slips = rng.sample(wrong, min(len(wrong), round(rng.uniform(0, 3.6 - 2.4 * care))))
    gives_up = care < 0.6 and rng.random() > care + 0.4
    for version in slips if gives_up else [*slips, right]:
        if (hour := at.astimezone(dates.zone).hour) < 9:
            at += timedelta(hours=rng.randint(10, 22) - hour)
        if at > now() or dates.is_closed(at):
            return
        yield at, version
        at += timedelta(minutes=rng.uniform(4, 60) if rng.random() < 0.7 else rng.uniform(120, 1500))
