"""A course's previous term, as it stood after its exams. Mid-term there is no credit or grade to show."""

from collections.abc import Mapping
from datetime import timedelta
from decimal import Decimal
from random import Random

from sqlalchemy.orm import Session

from grader.finals.credit import grant_credit, grants_in
from grader.finals.exams import TypedResult, enter_results
from grader.finals.registry import make_export
from grader.gradebook.marks import Change, MarkKey, Value, change_marks, load_marks
from grader.gradebook.records import class_rows
from grader.gradebook.written import set_published
from grader.store.columns import now
from grader.store.models import Enrolment, MarkKind, Term


def add_finals(
    db: Session, term: Term, diligence: Mapping[Enrolment, float], teacher: Enrolment, rng: Random
) -> None:
    rules, today = term.rules, now().astimezone(term.rules.zone).date()
    assert rules.exam

    def share(most: Decimal, care: float) -> Decimal:
        return Decimal(round(float(most) * min(1.0, max(0.1, rng.gauss(care, 0.15)))))

    marks = [
        Change(MarkKey(student.id, slug, MarkKind.TEST), Value(share(test.points, care)))
        for student, care in diligence.items()
        for slug, test in rules.tests.items()
    ]
    change_marks(db, term, marks, by=teacher, reason="Marked on paper")
    for slug in rules.tests:
        set_published(db, term, slug, True, by=teacher)

    ready = [
        row.student for row in class_rows(db, term) if row.standing.credit and row.standing.credit.eligible
    ]
    grant_credit(db, term, [one.id for one in ready[3:]], by=teacher)
    for grant in grants_in(db, term.id).values():
        grant.at -= timedelta(days=21)  # before the exams
    exam, cares = rules.exam, {one.id: care for one, care in diligence.items()}
    results = {
        one.id: TypedResult(str(share(exam.written, cares[one.id])), str(share(exam.oral, cares[one.id])))
        for one in ready[3:]
    }
    missed = dict.fromkeys(list(results)[-2:], TypedResult("absent", ""))
    enter_results(db, term, today - timedelta(days=14), results | missed, by=teacher)
    make_export(db, term, by=teacher)
    enter_results(db, term, today - timedelta(days=7), {one: results[one] for one in missed}, by=teacher)

    key = MarkKey(ready[5].id, next(iter(rules.tests)), MarkKind.TEST)
    seen = load_marks(db, term.id, [key.enrolment_id])[key].version
    change_marks(db, term, [Change(key, Value(), seen)], by=teacher, reason="The paper was a namesake's")
