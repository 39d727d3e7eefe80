"""Empties the outbox. No transaction is open while the mail server is spoken to.

A letter is deleted once the server has taken it, so a crash in between sends it twice rather than never.
"""

import logging
import smtplib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from threading import Event, Thread

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from grader.accounts.links import issue_links, link_address
from grader.mail import smtp
from grader.settings import Settings
from grader.store.columns import now
from grader.store.database import Database
from grader.store.models import Letter, User
from grader.text import printable

log = logging.getLogger(__name__)

KEPT_FOR = timedelta(days=7)
LEASE = timedelta(minutes=5)
LONGEST_PAUSE_SECONDS = 60
LETTERS_PER_CONNECTION = 50


@contextmanager
def sending(database: Database, settings: Settings) -> Iterator[None]:
    """Sends in the background for as long as the block lasts. Several servers may do so at once."""
    stopped = Event()

    def keep_sending() -> None:
        pause = 1
        while not stopped.wait(pause):
            try:
                while send_due(database, settings) and not stopped.is_set():
                    pass
                pause = 1 if settings.smtp_url else LONGEST_PAUSE_SECONDS
            except Exception as error:
                log.warning("Mail is delayed: %s", printable(str(error), 300))
                pause = min(2 * pause, LONGEST_PAUSE_SECONDS)

    thread = Thread(target=keep_sending, name="mail", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join(1)  # a mail server that hangs must not hold up a restart


def send_due(database: Database, settings: Settings) -> int:
    """Tries one connection's worth of letters, and says how many. Raises OSError if the server fails."""
    stale = Letter.written_at < now() - KEPT_FOR
    if not settings.passwords:
        stale |= Letter.link_hours.is_not(None)
    # Somebody is waiting for a reset link, so it overtakes invitations, and those an announcement.
    order = Letter.link_hours.nulls_last(), Letter.id
    with database.reading() as db:
        any_stale = db.scalar(select(Letter.id).where(stale).limit(1))
        due = select(Letter.id).where(Letter.due_at <= now(), ~stale).order_by(*order)
        ids = db.scalars(due.limit(LETTERS_PER_CONNECTION)).all() if settings.smtp_url else []
    if any_stale:
        with database.writing() as db:
            db.execute(delete(Letter).where(stale))
    if not (ids and settings.smtp_url):
        return 0
    try:
        with smtp.connected(settings.smtp_url) as server:
            for letter_id in ids:
                _send_one(database, settings, server, letter_id)
    except OSError as error:
        with database.writing() as db:
            db.execute(update(Letter).where(Letter.id.in_(ids)).values(trouble=printable(str(error), 300)))
        raise
    return len(ids)


def _send_one(database: Database, settings: Settings, server: smtplib.SMTP, letter_id: int) -> None:
    this = Letter.id == letter_id
    with database.writing() as db:
        claim = update(Letter).where(this, Letter.due_at <= now())
        claim = claim.values(due_at=now() + LEASE, attempts=Letter.attempts + 1)
        if (letter := db.scalar(claim.returning(Letter))) is None:
            return
        recipient = db.get_one(User, letter.user_id).email
        text = f"{letter.text}\n\n{_closing_address(db, settings, letter)}\n"
    try:
        if recipient:
            smtp.send(server, settings.mail_from or "", recipient, letter.subject, text)
    except (smtp.Rejected, OSError) as error:
        again = now() + timedelta(seconds=min(15 * 2**letter.attempts, 3600))
        for_good = isinstance(error, smtp.Rejected) and error.for_good
        outcome = {"due_at": None if for_good else again, "trouble": printable(str(error), 300)}
        with database.writing() as db:
            db.execute(update(Letter).where(this).values(outcome))
        if isinstance(error, OSError):
            raise
    else:
        with database.writing() as db:
            db.execute(delete(Letter).where(this))


def _closing_address(db: Session, settings: Settings, letter: Letter) -> str:
    if letter.link_hours is None:
        return settings.address + (letter.path or "")
    (token,) = issue_links(db, [letter.user_id], timedelta(hours=letter.link_hours))
    return link_address(settings, token)
