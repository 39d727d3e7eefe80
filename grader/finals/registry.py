"""The list for the university's registry. Each export is kept, so that the next can say what changed."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import NamedTuple

from sqlalchemy import insert, select
from sqlalchemy.orm import Session, joinedload

from grader.accounts.people import people_in, require_teacher
from grader.course.rules import Rules
from grader.finals.credit import grants_in
from grader.finals.grades import give_first_grades
from grader.gradebook.audit import record
from grader.gradebook.export import WHO, who
from grader.gradebook.records import Row, class_rows
from grader.refusal import Refusal
from grader.scoring.wording import counted
from grader.store.models import AuditRecord, Enrolment, RegistryExport, RegistryLine, Role, Term
from grader.tables.writing import Table, Value


class Line(NamedTuple):
    credit_on: date | None = None
    exam_on: date | None = None  # of the attempt that gave the letter
    letter: str | None = None

    def __str__(self) -> str:
        parts = (
            f"credit {self.credit_on}" if self.credit_on else None,
            f"grade {self.letter}" if self.letter else None,
            f"exam {self.exam_on}" if self.exam_on else None,
        )
        return ", ".join(filter(None, parts)) or "nothing"


class Difference(NamedTuple):
    student: Enrolment
    old: Line
    new: Line


def exports_of(db: Session, term_id: int) -> list[RegistryExport]:
    """Newest first."""
    query = select(RegistryExport).filter_by(term_id=term_id).options(joinedload(RegistryExport.by))
    return list(db.scalars(query.order_by(RegistryExport.id.desc())))


def present_lines(rules: Rules, rows: Iterable[Row], grants: Mapping[int, AuditRecord]) -> dict[int, Line]:
    lines = {}
    for row in rows:
        grant, exam, letter = grants.get(row.student.id), row.standing.exam, row.standing.letter
        credit_on = grant.at.astimezone(rules.zone).date() if grant else None
        lines[row.student.id] = Line(credit_on, exam.attempt.on if exam and letter else None, letter)
    return lines


def changes_since(
    db: Session, term_id: int, export: RegistryExport | None, lines: Mapping[int, Line]
) -> list[Difference]:
    """By username. Somebody who was dropped meanwhile has nothing now."""
    old = _lines_of(db, export) if export else {}
    everybody = people_in(db, term_id, *Role)
    pairs = (Difference(one, old.get(one.id, Line()), lines.get(one.id, Line())) for one in everybody)
    return [pair for pair in pairs if pair.old != pair.new]


def make_export(db: Session, term: Term, *, by: Enrolment) -> None:
    """Its letters count as given from now on. A frozen term has given them all, and can be exported too."""
    require_teacher(by)
    if not term.frozen_at:
        give_first_grades(db, term, by.user_id, "Exported for the registry")
    db.get_one(Term, term.id, with_for_update={"key_share": True})
    lines = present_lines(term.rules, class_rows(db, term), grants_in(db, term.id))
    if not lines:
        raise Refusal("There is nothing to export: this course has no students.")
    if any(_lines_of(db, last) == lines for last in exports_of(db, term.id)[:1]):
        return  # a second click would make "the changes" empty
    db.add(export := RegistryExport(term_id=term.id, by_id=by.user_id))
    record(db, by, "registry export", new=counted(len(lines), "student"))
    db.flush()
    rows = [{"enrolment_id": person, **line._asdict()} for person, line in lines.items()]
    db.connection().execute(insert(RegistryLine).values(export_id=export.id), rows)


def export_table(db: Session, term: Term, number: int, *, only_changes: bool) -> Table:
    """Exports are numbered from 1. The changes are those since the export before."""
    exports = [None, *reversed(exports_of(db, term.id))]
    if not (0 < number < len(exports) and (export := exports[number])):
        raise Refusal(f"{term.slug} has no export {number}; a teacher makes one first.")
    rules, lines = term.rules, _lines_of(db, export)
    header = [*WHO, *_cells(rules, Line())]
    if only_changes:
        changes = changes_since(db, term.id, exports[number - 1], lines)
        rows = [[*who(one.student), *_cells(rules, one.new).values(), str(one.old)] for one in changes]
        return Table([*header, "Was"], rows)
    listed = [one for one in people_in(db, term.id, *Role) if one.id in lines]
    return Table(header, [[*who(one), *_cells(rules, lines[one.id]).values()] for one in listed])


def _lines_of(db: Session, export: RegistryExport) -> dict[int, Line]:
    stored = db.scalars(select(RegistryLine).filter_by(export_id=export.id))
    return {one.enrolment_id: Line(one.credit_on, one.exam_on, one.letter) for one in stored}


def _cells(rules: Rules, line: Line) -> dict[str, Value]:
    cells: dict[str, Value] = {}
    if rules.credit:
        cells |= {"Credit": "yes" if line.credit_on else "no", "Credit date": str(line.credit_on or "")}
    if rules.letters:
        cells["Grade"] = line.letter
    if rules.exam:
        cells["Exam date"] = str(line.exam_on or "")
    return cells
