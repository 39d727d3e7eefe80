"""Erases a former student from a term by following the foreign keys, so a new table is covered by itself."""

import re

from sqlalchemy import ColumnElement, Table, delete, exists, or_, select, text
from sqlalchemy.orm import Session

from grader.accounts.custody import lock_accounts
from grader.accounts.people import enrolment_of
from grader.accounts.tokens import hashed
from grader.gradebook.audit import checked_reason
from grader.refusal import Refusal
from grader.regrade.outcome import ACTIONS
from grader.store.models import AuditRecord, Base, Enrolment, Regrade, Role, SignInAttempt, Term, User

_USERS, _ENROLMENTS = (Base.metadata.tables[name] for name in ("users", "enrolments"))


def erase_student(db: Session, term: Term, username: str, reason: str, by_id: int | None = None) -> bool:
    """For good, and also in a frozen term. Returns whether the account went too: it stays for other terms."""
    reason = checked_reason(reason, needed=True)
    lock_accounts(db)
    if (student := enrolment_of(db, term.slug, username)) is None:
        raise Refusal(
            f"Nobody in {term.slug} has the username {username.strip()[:100]!r}; check its spelling."
        )
    db.refresh(student, ["role"], with_for_update=True)
    user = student.user
    if student.is_staff:
        raise Refusal(f"{user.username} is on the staff; only a student's data can be erased.")
    if student.role is not Role.DROPPED and not student.term.frozen_at:
        raise Refusal(f"{user.username} is still a student here; drop them, or freeze the term, first.")
    if db.get_bind().dialect.name == "sqlite":  # or the bytes would linger in the file's free pages
        db.execute(text("PRAGMA secure_delete=ON"))

    _delete_all(db, _ENROLMENTS, Enrolment.id == student.id)
    if unused := not _is_needed(db, user):
        _delete_all(db, _USERS, User.id == user.id)
        db.execute(delete(SignInAttempt).filter_by(username_hash=hashed(user.username)))
    _unname_in_regrades(db, term, user.username)
    new = f"a former student's data{' and account' if unused else ''}"
    db.add(AuditRecord(term_id=term.id, actor_id=by_id, action="erasure", new=new, reason=reason))
    return unused


def belonging_to(root: Table, rows: ColumnElement[bool]) -> dict[Table, ColumnElement[bool]]:
    """These rows and all that refer to them, at any remove: a condition for each table, parents first."""
    found = {root: rows}
    for table in Base.metadata.sorted_tables:
        if links := [
            key.parent.in_(select(key.column).where(found[key.column.table]).correlate(None))
            for key in table.foreign_keys
            if key.column.table in found and table is not root
        ]:
            found[table] = or_(*links)
    return found


def _delete_all(db: Session, root: Table, rows: ColumnElement[bool]) -> None:
    for table, condition in reversed(belonging_to(root, rows).items()):
        db.connection().execute(delete(table).where(condition))


def _is_needed(db: Session, user: User) -> bool:
    """In another term, or as the author of something. A row of their own calls its column `user_id`."""
    return any(
        db.scalar(select(exists().where(key.parent == user.id)))
        for table in Base.metadata.sorted_tables
        for key in table.foreign_keys
        if key.column.table is _USERS and (table is _ENROLMENTS or key.parent.name != "user_id")
    )


def _unname_in_regrades(db: Session, term: Term, username: str) -> None:
    """A regrade's description lists whom it selected, and the audit log quotes that."""
    mention = re.compile(rf"(?<![\w.@+-]){re.escape(username)}(?![\w.@+-])")
    for regrade in db.scalars(select(Regrade).filter_by(term_id=term.id)):
        regrade.selection = mention.sub("(erased)", regrade.selection)
    quoting = AuditRecord.action.in_(ACTIONS.values()) & AuditRecord.reason.contains(username)
    for record in db.scalars(select(AuditRecord).where(AuditRecord.term_id == term.id, quoting)):
        label, colon, words = record.reason.partition(": ")
        record.reason = label + colon + mention.sub("(erased)", words)
