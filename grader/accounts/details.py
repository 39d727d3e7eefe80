"""What a form, a command or a roster's row says of one person."""

import re
from dataclasses import dataclass, replace

from email_validator import EmailNotValidError, validate_email

from grader.accounts.people import checked_username
from grader.refusal import Refusal
from grader.store.models import Role
from grader.text import printable

LABELS = {
    "role": "role",
    "name": "name",
    "email": "e-mail",
    "university_id": "university id",
    "lab_group": "group",
}
MAX_LENGTH = 200


@dataclass(frozen=True)
class Details:
    """None leaves a field as it is, and an empty text clears it."""

    username: str
    name: str | None = None
    email: str | None = None
    university_id: str | None = None
    lab_group: str | None = None
    role: Role | None = None  # without one, a newcomer or a dropped person becomes a student

    def checked(self) -> Details:
        """Tidied, or refused with the cause."""
        university_id, group = _line(self.university_id, "university id"), _line(self.lab_group, "group")
        for code in (university_id, group):
            if re.fullmatch(r"\d[.,]\d+E\+\d+", code or "", re.IGNORECASE):
                raise Refusal(f"A spreadsheet may have rounded {code}; format that column as text.")
        return replace(
            self,
            username=checked_username(self.username),
            name=_line(self.name, "name") or None,
            email=_address(_line(self.email, "e-mail address")),
            university_id=university_id,
            lab_group=group,
        )


def _line(typed: str | None, what: str) -> str | None:
    if typed and len(typed) > MAX_LENGTH:
        raise Refusal(f"The {what} is too long: keep it to {MAX_LENGTH} characters.")
    return typed and printable(" ".join(typed.split()))


def _address(typed: str | None) -> str | None:
    if not typed:
        return typed
    try:
        found = validate_email(
            typed, check_deliverability=False, allow_smtputf8=False, allow_display_name=True
        )
    except EmailNotValidError as error:
        raise Refusal(f"{typed!r} is not an e-mail address. {error}") from None
    return (found.ascii_email or found.normalized).lower()
