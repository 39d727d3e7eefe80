"""Staff hand in a student's work, with the time at which it really reached them."""

from grader.accounts.people import lock_enrolments, require_staff
from grader.gradebook.audit import checked_reason, record
from grader.refusal import Refusal
from grader.scores import Facts, load_facts
from grader.scoring.schedule import open_until, schedule
from grader.scoring.wording import format_time
from grader.store.columns import now
from grader.store.database import Database
from grader.store.models import Enrolment
from grader.submissions.accept import HandIn, inspect, store, stored_before


def submit_on_behalf(
    database: Database, student: Enrolment, slug: str, hand_in: HandIn, *, by: Enrolment, reason: str
) -> int:
    """No quota or cool-down applies, but uploads must have been open to the student at `hand_in.at`."""
    require_staff(by)
    term, reason = student.term, checked_reason(reason, needed=True)
    when = format_time(hand_in.at, term.rules.zone)
    if hand_in.at > now():
        raise Refusal(f"{when} is still to come; enter the time at which the work reached you.")
    fingerprint = inspect(term, slug, hand_in)
    with database.writing() as db:
        lock_enrolments(db, term.id, [student.id])
        if repeated := stored_before(db, student, hand_in):
            return repeated
        facts = load_facts(db, term.id, [student.id], [slug]).get((student.id, slug), Facts())
        dates = schedule(term.rules, slug, group=student.lab_group, extension=facts.extension)
        if dates.release and hand_in.at < dates.release:
            raise Refusal(f"The assignment was not out yet on {when}; check the date.")
        if (closes := open_until(dates, facts.graces)) and hand_in.at > closes:
            raise Refusal(f"Uploads were closed by {when}; give an extension first, or check the date.")
        submission = store(db, student, slug, hand_in, fingerprint, on_behalf_by_id=by.user_id)
        new = f"upload {submission.number}, as of {when}"
        record(db, by, "upload", student_id=student.id, item=slug, new=new, reason=reason)
        return submission.id
