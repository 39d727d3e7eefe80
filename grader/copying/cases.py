"""Opens and decides cases of plagiarism, one student at a time. Their history is the audit log."""

from sqlalchemy import Select, select
from sqlalchemy.orm import Session, joinedload

from grader.accounts.people import lock_enrolments, require_staff, require_teacher
from grader.copying.findings import find_finding, findings
from grader.gradebook.audit import checked_reason, record
from grader.gradebook.marks import Conflict
from grader.notices.inbox import News, tell
from grader.refusal import Refusal
from grader.scores import among
from grader.store.models import AuditRecord, Case, CaseState, Enrolment, Exhibit, Finding

ACTION = "plagiarism case"


def cases_in(db: Session, term_id: int) -> list[Case]:
    return list(db.scalars(_cases(term_id).order_by(Case.id)))


def find_case(db: Session, term_id: int, case_id: int) -> Case | None:
    return db.scalar(_cases(term_id).where(Case.id == case_id))


def cases_resting_on(db: Session, finding_id: int) -> set[int]:
    return set(db.scalars(select(Exhibit.case_id).filter_by(finding_id=finding_id)))


def exhibits(db: Session, case: Case) -> list[Finding]:
    ids = select(Exhibit.finding_id).filter_by(case_id=case.id)
    return findings(db, Finding.id.in_(ids), with_evidence=True)


def history(db: Session, case: Case) -> list[AuditRecord]:
    """Oldest first."""
    own = select(AuditRecord).filter_by(enrolment_id=case.enrolment_id, item=case.assignment, action=ACTION)
    return list(db.scalars(own.options(joinedload(AuditRecord.actor)).order_by(AuditRecord.id)))


def open_case(db: Session, finding_id: int, student_id: int, *, by: Enrolment, note: str = "") -> Case:
    """If the student has a case in this assignment, the finding joins its evidence and its state stays."""
    require_staff(by)
    note = checked_reason(note, needed=False)
    lock_enrolments(db, by.term_id, [student_id])
    finding = find_finding(db, by.term_id, finding_id)
    if not finding or student_id not in [one.id for one in finding.students]:
        raise Refusal("No case was opened: that student is not in this pair. Reload the page.")
    slug = finding.search.assignment
    case = db.scalar(select(Case).filter_by(enrolment_id=student_id, assignment=slug))
    if case and db.get(Exhibit, (case.id, finding.id)):
        return case
    new = "evidence added" if case else CaseState.OPEN.value
    case = case or Case(enrolment_id=student_id, assignment=slug, state=CaseState.OPEN)
    case.record = record(db, by, ACTION, student_id=student_id, item=slug, new=new, reason=note)
    db.add(case)
    db.flush()
    db.add(Exhibit(case_id=case.id, finding_id=finding.id))
    return case


def decide_case(db: Session, case: Case, state: CaseState, seen: int, *, by: Enrolment, note: str) -> None:
    """`seen` is the version that was read. The student hears only of a confirmation and its reversal."""
    require_teacher(by)
    note, person = checked_reason(note, needed=True), case.enrolment_id
    if not lock_enrolments(db, by.term_id, [person]):
        raise Refusal("Not saved: that student is not in this term.")
    case = db.get_one(Case, case.id, populate_existing=True)
    if case.version != seen:
        raise Conflict("Not saved: somebody has changed this case meanwhile. Read it, and decide again.")
    if (old := case.state) is state:
        raise Refusal(f"This case is {state} already.")
    slug, case.state = case.assignment, state
    case.record = record(db, by, ACTION, student_id=person, item=slug, old=old, new=state, reason=note)
    if CaseState.CONFIRMED in (old, state):
        what = "confirmed" if state is CaseState.CONFIRMED else "no longer confirmed"
        title = f"{slug}: a case of plagiarism is {what}"
        tell(db, by.term, [News(person, title, "To learn more, write to your teacher.")])


def _cases(term_id: int) -> Select[Case]:
    student = joinedload(Case.student).joinedload(Enrolment.user)
    return select(Case).where(among(Case.enrolment_id, term_id, None)).options(student)
