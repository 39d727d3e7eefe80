"""A course as it is held in one term."""

from datetime import datetime
from functools import lru_cache

from sqlalchemy import JSON, BigInteger, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from grader.course.rules import Rules
from grader.store.columns import Base

_parsed = lru_cache(maxsize=64)(Rules.model_validate_json)


class Term(Base):
    """Holds its own copy of course.toml, so that editing or breaking that file changes nothing by itself."""

    __tablename__ = "terms"

    id: Mapped[int] = mapped_column(primary_key=True)
    slug: Mapped[str] = mapped_column(unique=True)  # COURSE-TERM, as in addresses
    course: Mapped[str]
    root: Mapped[str | None]  # the folder with assignments/ and reference/; None for a bundled course
    rules_json: Mapped[str]
    packages: Mapped[list[str]] = mapped_column(JSON)
    seed: Mapped[int] = mapped_column(BigInteger)  # secret: it draws the hidden inputs
    frozen_at: Mapped[datetime | None]
    kept_json: Mapped[str | None]  # from the freeze; while it is set, the course's folder is not read

    @property
    def rules(self) -> Rules:
        return _parsed(self.rules_json)


class CurrentChecks(Base):
    """The fingerprint of an assignment's checks as the server has them. Any other is "older checks"."""

    __tablename__ = "current_checks"

    term_id: Mapped[int] = mapped_column(ForeignKey("terms.id"), primary_key=True)
    assignment: Mapped[str] = mapped_column(primary_key=True)
    fingerprint: Mapped[str]
