"""Announcements, and a student who has left."""

from sqlalchemy.orm import Session

from grader.accounts.changes import change_people
from grader.accounts.details import Details
from grader.notices.announcements import announce
from grader.store.models import Enrolment, Role, Term

ANNOUNCEMENTS = {
    "Welcome": "Upload as often as you like: your best upload counts. Bring questions to your lab.",
    "Extra office hours this week": "Thursday from 14:00 to 16:00, in the lab. Bring your failing checks.",
}


def add_course_news(db: Session, term: Term, teacher: Enrolment) -> None:
    for title, text in ANNOUNCEMENTS.items():
        announce(db, term, title, text, by=teacher)
    change_people(db, term, [Details("urbanrad", "Radek Urban", "urbanrad@example.edu")], by=None)
    change_people(db, term, [Details("urbanrad", role=Role.DROPPED)], by=teacher)
