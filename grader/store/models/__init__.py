"""Every table. After changing one, write its migration with `alembic revision --autogenerate -m "..."`.

No relationship loads lazily, so that no page can slip into a query per row.
"""

from grader.store.columns import Base
from grader.store.models.copying import Case, CaseState, Exhibit, Finding, Search, UnreadFile
from grader.store.models.finals import CreditGrant, Grade, RegistryExport, RegistryLine, StoredExamAttempt
from grader.store.models.grades import (
    AuditRecord,
    Comment,
    Mark,
    MarkKind,
    Publication,
    Setback,
    StoredGrace,
    StoredScore,
)
from grader.store.models.identities import Identity
from grader.store.models.messages import Announcement, Letter, Notice
from grader.store.models.people import Enrolment, Login, PasswordLink, Role, SignInAttempt, User
from grader.store.models.terms import CurrentChecks, Term
from grader.store.models.work import Regrade, RegradeState, Run, RunState, Submission, SubmittedFile
from grader.store.models.workers import WorkerPresence

__all__ = [
    "Announcement",
    "AuditRecord",
    "Base",
    "Case",
    "CaseState",
    "Comment",
    "CreditGrant",
    "CurrentChecks",
    "Enrolment",
    "Exhibit",
    "Finding",
    "Grade",
    "Identity",
    "Letter",
    "Login",
    "Mark",
    "MarkKind",
    "Notice",
    "PasswordLink",
    "Publication",
    "RegistryExport",
    "RegistryLine",
    "Regrade",
    "RegradeState",
    "Role",
    "Run",
    "RunState",
    "Search",
    "Setback",
    "SignInAttempt",
    "StoredExamAttempt",
    "StoredGrace",
    "StoredScore",
    "Submission",
    "SubmittedFile",
    "Term",
    "UnreadFile",
    "User",
    "WorkerPresence",
]
