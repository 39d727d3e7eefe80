"""Staff see a course through one student's eyes. It lasts for one browser's session, and writes nothing."""

from sqlalchemy import update
from sqlalchemy.orm import Session

from grader.accounts.people import enrolment_by_id, require_staff
from grader.refusal import Refusal
from grader.store.models import Enrolment, Login, Role


def start_viewing(db: Session, login: Login, student_id: int, *, by: Enrolment) -> None:
    require_staff(by)
    if _student(db, by, student_id) is None:
        raise Refusal("You can view the course only as one of its current students.")
    _set(db, login, student_id)


def stop_viewing(db: Session, login: Login) -> None:
    _set(db, login, None)


def viewed_student(db: Session, login: Login, me: Enrolment) -> Enrolment | None:
    """Decided anew for each request, so it ends with either one's role, and holds in no other course."""
    return _student(db, me, login.viewing_id) if login.viewing_id and me.is_staff else None


def _student(db: Session, me: Enrolment, student_id: int) -> Enrolment | None:
    student = enrolment_by_id(db, me.term_id, student_id)
    return student if student and student.role is Role.STUDENT else None


def _set(db: Session, login: Login, student_id: int | None) -> None:
    db.execute(update(Login).where(Login.token_hash == login.token_hash).values(viewing_id=student_id))
