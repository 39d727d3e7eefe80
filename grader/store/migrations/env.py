"""Run by Alembic: from `Database.migrate`, or from the `alembic` command with the GRADER_* settings."""

from typing import Any, Literal

from alembic import context
from sqlalchemy import Connection, Enum, TypeDecorator

from grader.settings import read_settings
from grader.store.database import Database
from grader.store.models import Base


def _plain_type(kind: str, item: Any, _: object) -> str | Literal[False]:
    """Migrations name only SQLAlchemy's own types, so that they outlive changes to ours."""
    if kind == "type" and isinstance(item, TypeDecorator):
        return f"sa.{item.impl_instance!r}"
    if kind == "type" and isinstance(item, Enum):
        return f"sa.String({item.length})"
    return False


def _migrate(connection: Connection) -> None:
    context.configure(
        connection=connection, target_metadata=Base.metadata, render_as_batch=True, render_item=_plain_type
    )
    with context.begin_transaction():
        context.run_migrations()


if "connection" in context.config.attributes:
    _migrate(context.config.attributes["connection"])
else:
    with Database(read_settings()).writing() as db:
        _migrate(db.connection())
