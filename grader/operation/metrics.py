"""Prometheus metrics. All are read from the database, so any server speaks for every worker."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from sqlalchemy import ColumnElement, SQLColumnExpression, extract, func, select
from sqlalchemy.orm import Session

from grader.jobs.presence import live_workers
from grader.jobs.queue import LIVE, REGRADE
from grader.judge.report import Verdict
from grader.operation.overview import NEEDS_RETRY
from grader.store.columns import now
from grader.store.models import Run, RunState

KINDS = {LIVE: "upload", REGRADE: "regrade"}
BUCKETS = (0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 300.0)


def exposition(db: Session) -> bytes:
    return generate_latest(_Scrape(db))


@dataclass(frozen=True)
class _Scrape:
    db: Session

    def collect(self) -> Iterator[Metric]:
        db = self.db
        yield from _queue(db)
        yield GaugeMetricFamily("grader_workers", "Grading processes that are alive.", len(live_workers(db)))
        failed = db.execute(select(func.count()).where(NEEDS_RETRY)).scalar_one()
        yield GaugeMetricFamily("grader_failed_runs", "Runs that were given up and need staff.", failed)
        yield _verdicts(db)
        yield _time_since(db, Run.started_at, "grader_grading_seconds", "From claim to result, of uploads.")
        yield _time_since(db, Run.queued_at, "grader_result_seconds", "From upload to result.")


def _queue(db: Session) -> Iterator[Metric]:
    depth = GaugeMetricFamily("grader_queue_depth", "Runs without a result yet.", labels=["kind", "state"])
    age = GaugeMetricFamily("grader_queue_age_seconds", "The age of the oldest of them.", labels=["kind"])
    for priority, kind in KINDS.items():
        total, running, oldest = db.execute(
            select(
                func.count(), func.count().filter(Run.state == RunState.RUNNING), func.min(Run.queued_at)
            ).where(Run.finished_at.is_(None), Run.priority == priority)
        ).one()
        depth.add_metric([kind, "queued"], total - running)
        depth.add_metric([kind, "running"], running)
        age.add_metric([kind], (now() - oldest).total_seconds() if oldest else 0)
    yield from (depth, age)


def _verdicts(db: Session) -> Metric:
    rows = db.execute(select(Run.priority, Run.verdict, func.count()).group_by(Run.priority, Run.verdict))
    counts = {(priority, verdict): count for priority, verdict, count in rows}
    verdicts = CounterMetricFamily("grader_verdicts", "Runs by their verdict.", labels=["kind", "verdict"])
    for priority, kind in KINDS.items():
        for verdict in Verdict:
            verdicts.add_metric([kind, verdict.value], counts.get((priority, verdict), 0))
    return verdicts


def _time_since(db: Session, start: SQLColumnExpression[datetime | None], name: str, about: str) -> Metric:
    """Of uploads only: a regrade's runs are claimed and recorded in batches."""
    seconds: ColumnElement[Any]
    if db.get_bind().dialect.name == "sqlite":
        seconds = (func.julianday(Run.finished_at) - func.julianday(start)) * 86_400
    else:
        seconds = extract("epoch", Run.finished_at - start)
    within = [func.count().filter(seconds <= bound) for bound in BUCKETS]
    total, *counts = db.execute(
        select(func.sum(seconds), *within, func.count()).where(
            Run.state == RunState.DONE, Run.priority == LIVE
        )
    ).one()
    buckets = list(zip([*map(str, BUCKETS), "+Inf"], counts, strict=True))
    return HistogramMetricFamily(name, about, buckets=buckets, sum_value=float(total or 0))
