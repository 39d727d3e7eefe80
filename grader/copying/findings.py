"""Compares what was gathered, stores the findings, and reads them back."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import msgspec
from sqlalchemy import ColumnElement, delete, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session, joinedload, undefer

from grader.copying.evidence import Evidence, Side
from grader.copying.gathering import Origin
from grader.intake.upload import File
from grader.judge.suite import Suite
from grader.judge.template import template_modules
from grader.refusal import Refusal
from grader.scoring.wording import counted
from grader.similarity.compare import Comparison, Pair, compare
from grader.similarity.matches import Span
from grader.similarity.sources import Version, read_version
from grader.store.frozen import require_unfrozen
from grader.store.models import Enrolment, Exhibit, Finding, Search, UnreadFile
from grader.text import printable

BEST_PAIRS = 100
_LEAST_SCORE = 0.02
_MOST_MATCHES = 40


@dataclass(frozen=True)
class Outcome:
    comparison: Comparison
    scope: str
    rows: Sequence[Finding | UnreadFile]


def examine(suite: Suite, origins: Mapping[Version, Origin]) -> Outcome:
    """Slow: hold no transaction."""
    template, reference = (
        read_version("", [File(name, text.encode()) for name, text in sources.items()])
        for sources in (template_modules(suite), suite.solution)
    )
    found = compare(list(origins), templates=[template], reference=reference)
    clusters = {person: number for number, people in enumerate(found.clusters) for person in people}
    rows: list[Finding | UnreadFile] = [_finding(found, pair, origins, None) for pair in found.reference]
    for pair in _worth_keeping(found):
        cluster = clusters[pair.a.person] if pair.score >= found.notable else None
        rows.append(_finding(found, pair, origins, cluster))
    for problem in found.problems:
        origin = origins[problem.version]
        rows.append(UnreadFile(enrolment_id=origin.enrolment_id, place=origin.place, message=problem.message))
    return Outcome(found, _scope(origins, len(found.best)), rows)


def store_outcome(db: Session, search: Search, outcome: Outcome) -> None:
    """Replaces what earlier searches of the assignment found, except what a case rests on."""
    require_unfrozen(db, search.term_id)
    found = outcome.comparison
    search.notable, search.distribution = found.notable, found.distribution
    search.supplied, search.scope = list(found.supplied), outcome.scope
    for row in outcome.rows:
        row.search_id = search.id
    db.add_all(outcome.rows)
    try:
        db.flush()  # first, or SQLite would give the old findings' addresses to new ones
    except IntegrityError:
        raise Refusal("A student was erased while it ran. Start it again.") from None
    earlier = select(Search.id).filter_by(term_id=search.term_id, assignment=search.assignment)
    earlier = earlier.where(Search.id < search.id)
    db.execute(delete(UnreadFile).where(UnreadFile.search_id.in_(earlier)))
    unused = Finding.id.not_in(select(Exhibit.finding_id))
    db.execute(delete(Finding).where(Finding.search_id.in_(earlier), unused))


def findings(db: Session, wanted: ColumnElement[bool], *, with_evidence: bool = False) -> list[Finding]:
    """Best first, with their people and their search."""
    person = joinedload(Enrolment.user), joinedload(Enrolment.term)
    query = select(Finding).where(wanted).order_by(Finding.score.desc(), Finding.id)
    query = query.options(
        joinedload(Finding.search), *(joinedload(side).options(*person) for side in (Finding.a, Finding.b))
    )
    return list(db.scalars(query.options(undefer(Finding.evidence_json)) if with_evidence else query))


def find_finding(db: Session, term_id: int, finding_id: int) -> Finding | None:
    wanted = (Finding.id == finding_id) & Finding.search.has(term_id=term_id)
    return next(iter(findings(db, wanted, with_evidence=True)), None)


def unread_files(db: Session, search_id: int) -> list[UnreadFile]:
    return list(db.scalars(select(UnreadFile).filter_by(search_id=search_id).order_by(UnreadFile.id)))


def clusters_of(ranked: Sequence[Finding]) -> list[list[Finding]]:
    clusters = defaultdict(list)
    for finding in ranked:
        if finding.cluster is not None:
            clusters[finding.cluster].append(finding)
    return list(clusters.values())


def _worth_keeping(found: Comparison) -> Iterator[Pair]:
    """The best pairs, and each further person's best notable one: a large ring hides nobody."""
    listed: set[str] = set()
    for rank, pair in enumerate(found.pairs):
        if pair.score < _LEAST_SCORE:
            return
        people = {pair.a.person, pair.b.person}
        if rank < BEST_PAIRS or (pair.score >= found.notable and not people <= listed):
            listed |= people
            yield pair


def _finding(
    found: Comparison, pair: Pair, origins: Mapping[Version, Origin], cluster: int | None
) -> Finding:
    if not pair.a.current:
        pair = Pair(pair.b, pair.a, pair.score)
    a, b, matches = origins[pair.a], origins.get(pair.b), found.matches(pair)[:_MOST_MATCHES]
    evidence = Evidence(
        _side(pair.a, a, [match.a for match in matches]),
        _side(pair.b, b, [match.b for match in matches]),
        matches,
    )
    return Finding(
        a_id=a.enrolment_id,
        b_id=b.enrolment_id if b else None,
        archived=b.place if b and not b.attempt else None,
        score=pair.score,
        cluster=cluster,
        evidence_json=msgspec.json.encode(evidence).decode(),
    )


def _side(version: Version, origin: Origin | None, spans: Sequence[Span]) -> Side:
    sources = {}
    for number in sorted({span.source for span in spans}):
        source = version.sources[number]
        sources[number] = replace(source, name=printable(source.name), text=printable(source.text))
    return Side(sources, origin.attempt if origin else None)


def _scope(origins: Mapping[Version, Origin], students: int) -> str:
    current = sum(version.current for version in origins)
    archived = sum(origin.attempt is None for origin in origins.values())
    return (
        f"{counted(current, 'upload')} by {counted(students, 'student')}, "
        f"{len(origins) - current - archived} from earlier terms and {archived} from archives"
    )
