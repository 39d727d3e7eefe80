"""Gets a password link to its owner: by mail, or through the hands of a teacher or the administrator."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from grader.accounts.custody import beyond_reach, lock_accounts
from grader.accounts.links import issue_links, link_address
from grader.accounts.people import MEMBERS, people_in, plain_username, require_teacher
from grader.gradebook.audit import record
from grader.mail.outbox import Draft, post
from grader.refusal import Refusal
from grader.settings import Settings
from grader.store.columns import now
from grader.store.models import Enrolment, Letter, PasswordLink, Term, User
from grader.tables.writing import Table

INVITATION_DAYS = 7
RESETS_PER_HOUR = 3

_INVITATION = timedelta(days=INVITATION_DAYS)


def without_password(db: Session, term_id: int) -> list[Enrolment]:
    return [one for one in people_in(db, term_id, *MEMBERS) if one.user.password_hash is None]


def mail_invitations(db: Session, term: Term, users: Sequence[User]) -> int:
    """Returns how many of them have an address. Nobody gets a second letter while one waits."""
    lock_accounts(db)
    reachable, waiting = [user for user in users if user.email], _awaiting_link(db)
    subject = f"Set your password for {term.rules.title}"
    text = (
        f"You are enrolled in {term.rules.title}. Choose your password at the address below. "
        f"It works once, within {INVITATION_DAYS} days. Your username is "
    )
    drafts = [Draft(one.id, subject, text + one.username, None, 24 * INVITATION_DAYS) for one in reachable]
    post(db, [draft for draft in drafts if draft.user_id not in waiting])
    return len(reachable)


def mail_reset(db: Session, typed: str) -> None:
    """For a username or an address that anybody typed. It tells nothing, and spoils no earlier link."""
    lock_accounts(db)
    typed, waiting = plain_username(typed), _awaiting_link(db)
    named = (User.username == typed) | (func.lower(User.email) == typed)
    recent = select(func.count()).where(PasswordLink.expires_at.between(now(), now() + timedelta(hours=1)))
    for user in db.scalars(select(User).where(named, User.email.is_not(None))).all():
        sent = db.execute(recent.where(PasswordLink.user_id == user.id)).scalar_one()
        if user.id not in waiting and sent < RESETS_PER_HOUR:
            text = (
                f"Somebody asked for a new password for the account {user.username}. If it was not you, "
                "ignore this. The address below works once, within an hour."
            )
            post(db, [Draft(user.id, "Reset your Grader password", text, link_hours=1)])


def links_table(
    db: Session, settings: Settings, people: Sequence[Enrolment], *, by: Enrolment | None
) -> Table:
    """Earlier links stay good, so a file for latecomers spoils none. `by` is None for the administrator."""
    if by:
        require_teacher(by)
        withheld = beyond_reach(db, by.user_id, [one.user_id for one in people])
        people = [one for one in people if one.user_id not in withheld]
        for one in people:
            record(db, by, "password link", student_id=one.id, new="taken to pass on")
    tokens = issue_links(db, [one.user_id for one in people], _INVITATION, by.user_id if by else None)
    return Table(
        ["username", "name", "e-mail", "group", "link"],
        [
            [one.user.username, one.user.name, one.user.email, one.lab_group, link_address(settings, token)]
            for one, token in zip(people, tokens, strict=True)
        ],
    )


def replace_link(db: Session, settings: Settings, user_id: int, *, by: Enrolment | None) -> str:
    """One person's new link; their earlier ones die. The old password holds until the link is used."""
    if by:
        require_teacher(by)
        if beyond_reach(db, by.user_id, [user_id]):
            raise Refusal(
                "This person is also in a course that you do not teach, so their link can only be mailed "
                "to them, or made by the administrator with `grader password`."
            )
        theirs = select(Enrolment.id).filter_by(term_id=by.term_id, user_id=user_id)
        record(db, by, "password link", student_id=db.scalar(theirs), new="taken to pass on")
    db.execute(delete(PasswordLink).where(PasswordLink.user_id == user_id))
    (token,) = issue_links(db, [user_id], _INVITATION, by.user_id if by else None)
    return link_address(settings, token)


def _awaiting_link(db: Session) -> set[int]:
    queued = Letter.link_hours.is_not(None) & Letter.due_at.is_not(None)
    return set(db.scalars(select(Letter.user_id).where(queued)))
