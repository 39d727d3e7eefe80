"""Who is grading."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from grader.store.columns import Base


class WorkerPresence(Base):
    """A grading process, for staff and monitoring to see. Grading itself never depends on it."""

    __tablename__ = "workers"
    __table_args__ = ({"info": {"transient": True}},)  # left out of backups

    name: Mapped[str] = mapped_column(primary_key=True)  # HOST:PID, as in Run.worker
    started_at: Mapped[datetime]
    seen_at: Mapped[datetime]
