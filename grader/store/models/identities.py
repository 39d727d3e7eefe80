"""Who an account's owner is at the single sign-on provider."""

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from grader.store.columns import Base


class Identity(Base):
    """At most one for each account. It is added and removed, never changed."""

    __tablename__ = "identities"
    __table_args__ = (UniqueConstraint("issuer", "subject"),)

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    issuer: Mapped[str]
    subject: Mapped[str]
