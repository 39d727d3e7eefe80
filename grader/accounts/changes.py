"""The one way in which staff change who is in a term: planned, then applied whole, audited and rescored."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from grader.accounts.custody import beyond_reach, lock_accounts
from grader.accounts.details import LABELS, Details
from grader.accounts.people import lock_enrolments, people_in, require_teacher
from grader.refusal import Refusal
from grader.scores import rescore
from grader.store.models import AuditRecord, Enrolment, Letter, PasswordLink, Role, Term, User

_OF_ACCOUNT = ("name", "email", "university_id")
_STAFF = Role.TA, Role.TEACHER


@dataclass(frozen=True)
class Step:
    """What would happen to one person. Both dicts go by the keys of LABELS."""

    username: str
    user: User | None
    enrolment: Enrolment | None
    old: dict[str, Any]
    new: dict[str, Any]  # only what differs
    withheld: list[str]  # fields that differ too, but belong to an account beyond the teacher's reach

    @property
    def kind(self) -> str:
        if self.enrolment is None:
            return "new"
        if Role.DROPPED in (self.old["role"], self.new.get("role")) and "role" in self.new:
            return "dropped" if self.new["role"] is Role.DROPPED else "re-admitted"
        return "changed" if self.new else "the same"

    @property
    def summary(self) -> str:
        if self.enrolment is None:
            return ", ".join(
                f"{LABELS[field]} {value}" for field, value in self.new.items() if field != "role"
            )
        return ", ".join(
            f"{LABELS[field]} {self.old[field] or 'none'} → {value or 'none'}"
            for field, value in self.new.items()
        )

    @property
    def warning(self) -> str:
        fields = " and ".join(LABELS[field] for field in self.withheld)
        return fields and (
            f"{self.username} is also in a course that you do not teach, so their {fields} cannot be changed "
            "here. If the account has it wrong, tell the administrator."
        )


def plan_steps(db: Session, term: Term, people: Sequence[Details], *, by: Enrolment | None) -> list[Step]:
    """Changes nothing. Takes checked details, and `by` is None for the administrator."""
    named = select(User).where(User.username.in_([one.username for one in people]))
    users = {user.username: user for user in db.scalars(named)}
    enrolments = {one.user.username: one for one in people_in(db, term.id, *Role)}
    guarded = beyond_reach(db, by.user_id, [user.id for user in users.values()]) if by else set()
    steps = []
    for details in people:
        user, enrolment = users.get(details.username), enrolments.get(details.username)
        old = {field: getattr(user if field in _OF_ACCOUNT else enrolment, field, None) for field in LABELS}
        given = {field: getattr(details, field) for field in LABELS}
        if details.role is None and old["role"] in (None, Role.DROPPED):
            given["role"] = Role.STUDENT
        if details.role is Role.DROPPED and enrolment is None:
            raise Refusal(f"{details.username} is not in {term.slug}, and so cannot be dropped.")
        if user and user.id in guarded and details.role in _STAFF and old["role"] not in _STAFF:
            raise Refusal(
                f"{details.username} is also in a course that you do not teach, whose teachers may have set "
                "their password or address, so only the administrator can make them staff: `grader enrol`."
            )
        new = {
            field: value or None for field, value in given.items() if value not in (None, old[field] or "")
        }
        withheld = [field for field in _OF_ACCOUNT if field in new and user and user.id in guarded]
        allowed = {field: value for field, value in new.items() if field not in withheld}
        steps.append(Step(details.username, user, enrolment, old, allowed, withheld))
    return steps


def lock_people(db: Session, term: Term, by: Enrolment | None) -> None:
    """Call it before planning steps that are to be applied."""
    lock_accounts(db)
    lock_enrolments(db, term.id)
    if by:  # read again, or two teachers could demote each other at once
        require_teacher(db.get_one(Enrolment, by.id))


def apply_steps(db: Session, term: Term, steps: Sequence[Step], *, by: Enrolment | None, reason: str) -> None:
    if not (steps := [step for step in steps if step.new]):
        return
    if by and any(step.enrolment and step.enrolment.id == by.id and "role" in step.new for step in steps):
        raise Refusal("You cannot change your own role; ask another teacher.")
    for step in steps:
        for field, value in step.new.items():
            if row := step.user if field in _OF_ACCOUNT else step.enrolment:
                setattr(row, field, value)
    _create(db, term, [step for step in steps if step.enrolment is None])

    # A link that went to the old address may be in a stranger's hands.
    readdressed = [step.user.id for step in steps if step.user and step.old["email"] and "email" in step.new]
    db.execute(delete(PasswordLink).where(PasswordLink.user_id.in_(readdressed)))
    db.execute(delete(Letter).where(Letter.user_id.in_(readdressed), Letter.due_at.is_(None)))

    enrolled = select(User.username, Enrolment.id).join(Enrolment.user).where(Enrolment.term_id == term.id)
    ids = dict(db.execute(enrolled).all())
    shared = {"term_id": term.id, "actor_id": by and by.user_id, "action": "enrolment", "reason": reason}
    records = [
        shared
        | {
            "enrolment_id": ids[step.username],
            "old": _in_words(step, step.old),
            "new": _in_words(step, step.new),
        }
        for step in steps
    ]
    db.connection().execute(insert(AuditRecord), records)
    if moved := [step.enrolment.id for step in steps if step.enrolment and "lab_group" in step.new]:
        rescore(db, term.id, moved)


def change_people(db: Session, term: Term, people: Sequence[Details], *, by: Enrolment | None) -> list[Step]:
    """Adds, edits, drops or re-admits them at once, with no preview."""
    checked = {one.username: one for one in map(Details.checked, people)}
    lock_people(db, term, by)
    steps = plan_steps(db, term, list(checked.values()), by=by)
    if withheld := next((step for step in steps if step.withheld), None):
        raise Refusal(f"{withheld.warning} Nothing was saved: give the username alone.")
    apply_steps(db, term, steps, by=by, reason="")
    return steps


def _create(db: Session, term: Term, steps: Sequence[Step]) -> None:
    """In bulk, since everybody else's writes wait meanwhile."""
    if not steps:
        return
    if accounts := [
        {"username": step.username, "name": step.username, "email": None, "university_id": None}
        | {field: step.new[field] for field in _OF_ACCOUNT if field in step.new}
        for step in steps
        if step.user is None
    ]:
        db.connection().execute(insert(User), accounts)
    named = select(User.username, User.id).where(User.username.in_([step.username for step in steps]))
    ids = dict(db.execute(named).all())
    rows = [
        {"term_id": term.id, "user_id": ids[step.username]}
        | {"role": step.new["role"], "lab_group": step.new.get("lab_group")}
        for step in steps
    ]
    db.connection().execute(insert(Enrolment), rows)


def _in_words(step: Step, values: dict[str, Any]) -> str | None:
    return ", ".join(f"{LABELS[field]} {values[field]}" for field in step.new if values[field]) or None
