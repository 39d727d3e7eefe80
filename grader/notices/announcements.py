"""A teacher's word to the whole course. Those who enrol later see the earlier ones too."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session, joinedload

from grader.accounts.people import lock_enrolments, require_teacher
from grader.gradebook.audit import record
from grader.notices.inbox import News, tell
from grader.refusal import Refusal
from grader.store.models import Announcement, Enrolment, Notice, Role, Term
from grader.text import printable

MAX_TITLE = 150
MAX_TEXT = 5000


def announcements_in(db: Session, term_id: int) -> list[Announcement]:
    """Newest first, with their authors."""
    query = select(Announcement).filter_by(term_id=term_id).options(joinedload(Announcement.author))
    return list(db.scalars(query.order_by(Announcement.id.desc())))


def announce(db: Session, term: Term, title: str, text: str, *, by: Enrolment) -> None:
    """Posting the newest one again does nothing."""
    require_teacher(by)
    title, text = printable(" ".join(title.split())), printable(text.strip())
    if not (0 < len(title) <= MAX_TITLE and 0 < len(text) <= MAX_TEXT):
        raise Refusal(f"Give a title of up to {MAX_TITLE} characters, and a text of up to {MAX_TEXT}.")
    lock_enrolments(db, term.id)
    if any((one.title, one.text) == (title, text) for one in announcements_in(db, term.id)[:1]):
        return
    announcement = Announcement(term_id=term.id, author_id=by.user_id, title=title, text=text)
    db.add(announcement)
    record(db, by, "announcement", new=title)
    db.flush()
    others = select(Enrolment.id).where(
        Enrolment.term_id == term.id, Enrolment.role != Role.DROPPED, Enrolment.id != by.id
    )
    tell(db, term, [News(person, title, text, "/notices", announcement.id) for person in db.scalars(others)])


def withdraw(db: Session, announcement_id: int, *, by: Enrolment) -> None:
    """From the site; its mail still goes out. One that is already gone is no error."""
    require_teacher(by)
    lock_enrolments(db, by.term_id)
    if announcement := db.scalar(select(Announcement).filter_by(id=announcement_id, term_id=by.term_id)):
        record(db, by, "announcement", old=f"{announcement.title}: {announcement.text}")
        db.execute(delete(Notice).filter_by(announcement_id=announcement_id))
        db.delete(announcement)
