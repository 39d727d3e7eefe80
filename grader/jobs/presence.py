"""Each worker says in the database that it is alive, whichever host and stack it is on."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from threading import Event, Thread

from sqlalchemy import delete, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from grader.store.columns import now
from grader.store.database import Database
from grader.store.models import WorkerPresence

BEAT_SECONDS = 10
SILENCE = timedelta(seconds=3 * BEAT_SECONDS)


def live_workers(db: Session) -> list[WorkerPresence]:
    alive = select(WorkerPresence).where(WorkerPresence.seen_at > now() - SILENCE)
    return list(db.scalars(alive.order_by(WorkerPresence.name)))


@contextmanager
def present(database: Database, name: str) -> Iterator[None]:
    started, leaving = now(), Event()

    def beat() -> None:
        while not leaving.is_set():
            with suppress(SQLAlchemyError), database.writing() as db:
                db.execute(delete(WorkerPresence).where(WorkerPresence.seen_at < now() - 10 * SILENCE))
                db.merge(WorkerPresence(name=name, started_at=started, seen_at=now()))
            leaving.wait(BEAT_SECONDS)
        with suppress(SQLAlchemyError), database.writing() as db:
            db.execute(delete(WorkerPresence).where(WorkerPresence.name == name))

    heart = Thread(target=beat, daemon=True)
    heart.start()
    try:
        yield
    finally:
        leaving.set()
        heart.join(2)
