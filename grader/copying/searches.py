"""Starts a search in a process of its own, and watches it. The process is grader.copying.process."""

import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from tempfile import TemporaryFile
from threading import Thread

import msgspec
from sqlalchemy import select, update
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session, joinedload

from grader.accounts.people import require_staff
from grader.gradebook.archives import handed_in
from grader.intake.upload import File
from grader.refusal import Refusal
from grader.settings import Settings
from grader.store.columns import now
from grader.store.database import Database
from grader.store.frozen import require_unfrozen
from grader.store.models import Enrolment, Search, Term
from grader.terms import require_assignment, suite_of

_BEAT_SECONDS = 5


def searches_of(db: Session, term_id: int) -> list[Search]:
    """Newest first."""
    query = select(Search).filter_by(term_id=term_id).order_by(Search.id.desc())
    return list(db.scalars(query.options(joinedload(Search.started_by))))


def start_search(
    database: Database, settings: Settings, slug: str, archives: Sequence[File] = (), *, by: Enrolment
) -> int:
    """Returns at once. An assignment has one running search at most."""
    require_staff(by)
    require_assignment(by.term, slug)
    suite_of(by.term, slug)
    with database.writing() as db:
        db.get_one(Term, by.term_id, with_for_update={"key_share": True})
        require_unfrozen(db, by.term_id)
        if slug not in handed_in(db, by.term_id):
            raise Refusal("No student has uploaded anything yet, so there is nothing to compare.")
        if any(one.running and one.assignment == slug for one in searches_of(db, by.term_id)):
            raise Refusal("This assignment is being compared already; wait for that to finish.")
        db.add(search := Search(term_id=by.term_id, assignment=slug, started_by_id=by.user_id))
    Thread(target=_watch, args=(database, settings, search.id, archives), daemon=True).start()
    return search.id


def fail(database: Database, search_id: int, trouble: str) -> None:
    """Does nothing to a search that has its findings, or a cause already."""
    with database.writing() as db:
        undecided = update(Search).filter_by(id=search_id, notable=None, trouble=None)
        db.execute(undecided.values(trouble=trouble))


def _watch(database: Database, settings: Settings, search_id: int, archives: Sequence[File]) -> None:
    command = [sys.executable, "-P", "-m", "grader.copying.process", str(search_id), str(os.getpid())]
    try:
        with TemporaryFile() as given:
            given.write(msgspec.msgpack.encode(archives))
            given.seek(0)
            process = subprocess.Popen(
                command, stdin=given, env=os.environ | settings.environment(), process_group=0
            )
    except OSError as error:
        fail(database, search_id, f"Its process could not be started: {error.strerror}.")
        return
    while process.returncode is None:
        try:
            process.wait(_BEAT_SECONDS)
        except subprocess.TimeoutExpired:
            with suppress(OperationalError), database.writing() as db:
                db.execute(update(Search).filter_by(id=search_id).values(seen_at=now()))
    if status := process.returncode:
        fail(database, search_id, f"Its process ended with status {status}; the server's log may say why.")
