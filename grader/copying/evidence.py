"""What a finding shows. It holds its own copy of the code, so a later search or edit cannot change it."""

from dataclasses import dataclass
from datetime import datetime

import msgspec

from grader.intake.upload import Source
from grader.similarity.matches import Match
from grader.store.models import Finding


@dataclass(frozen=True)
class Attempt:
    submission_id: int
    number: int
    at: datetime
    first_at: datetime  # of the student's first upload of the assignment
    by_staff: bool  # who may have backdated it


@dataclass(frozen=True)
class Side:
    sources: dict[int, Source]  # those with a match, by `Span.source`
    attempt: Attempt | None  # None for an archive's entry and the reference


@dataclass(frozen=True)
class Evidence:
    a: Side
    b: Side
    matches: list[Match]  # heaviest first


def evidence_of(finding: Finding) -> Evidence:
    return msgspec.json.decode(finding.evidence_json, type=Evidence)
