"""Every table. After changing one, write its migration with `alembic revision --autogenerate -m "..."`.

No relationship loads lazily, so that no page can slip into a query per row.
"""

from grader.store.columns import Base
from grader.store.models.grades import (
    AuditRecord,
    Comment,
    Mark,
    MarkKind,
    Publication,
    StoredGrace,
    StoredScore,
)
from grader.store.models.people import Enrolment, Login, Role, SignInAttempt, User
from grader.store.models.terms import CurrentChecks, Term
from grader.store.models.work import Regrade, RegradeState, Run, RunState, Submission, SubmittedFile

__all__ = [
    "AuditRecord",
    "Base",
    "Comment",
    "CurrentChecks",
    "Enrolment",
    "Login",
    "Mark",
    "MarkKind",
    "Publication",
    "Regrade",
    "RegradeState",
    "Role",
    "Run",
    "RunState",
    "SignInAttempt",
    "StoredGrace",
    "StoredScore",
    "Submission",
    "SubmittedFile",
    "Term",
    "User",
]
