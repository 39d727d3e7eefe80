"""A little of everything that staff do by hand."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.gradebook.comments import add_comment
from grader.gradebook.extensions import extend, plan_extensions
from grader.gradebook.marks import Change, MarkKey, Value, change_marks
from grader.gradebook.written import ABSENT, Typed, enter_marks, load_entries
from grader.scoring.points import rounded
from grader.store.models import Enrolment, MarkKind, Submission, Term
from grader.submissions.files import as_code, stored_files

REMARK = "Work out the shape of each array here on paper. If one surprises you, bring it to the lab."


def add_staff_work(
    db: Session,
    term: Term,
    guest: Enrolment,
    classmates: Sequence[Enrolment],
    ta: Enrolment,
    teacher: Enrolment,
) -> None:
    slug, policy = next(iter(term.rules.assignments.items()))
    away, newcomer, appellant = classmates[3:6], classmates[10], classmates[20]

    seen = plan_extensions(db, term, away, [slug], 4).digest
    extend(db, term, away, [slug], 4, seen=seen, by=ta, reason="Away at the programming contest")
    excuse = Change(MarkKey(newcomer.id, slug, MarkKind.EXCUSED), Value())
    change_marks(db, term, [excuse], by=ta, reason="Enrolled after the deadline")
    override = Change(MarkKey(appellant.id, slug, MarkKind.OVERRIDE), Value(policy.maximum, passed=True))
    change_marks(db, term, [override], by=teacher, reason="Defended the solution in person")

    for test, paper in term.rules.tests.items():
        absent = [(person, one) for person, one in load_entries(db, term, test).items() if one.text == ABSENT]
        retaken = {person: Typed(f"{rounded(paper.points / 2)} r", one.version) for person, one in absent[:1]}
        enter_marks(db, term, test, retaken, by=ta, reason="Sat the replacement test")

    newest = select(Submission).where(Submission.enrolment_id == guest.id).order_by(Submission.id.desc())
    if submission := db.scalar(newest.limit(1)):
        code = as_code(term, submission.assignment, stored_files(db, submission.id))
        for file, source in list(code.sources.items())[:1]:
            returns = (
                at for at, line in enumerate(source.text.split("\n"), 1) if line.startswith("    return")
            )
            add_comment(db, submission, code, file, next(returns, 1), REMARK, by=ta)
