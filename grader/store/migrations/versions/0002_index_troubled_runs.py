"""Index troubled runs"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    troubled = sa.text("trouble IS NOT NULL")
    op.create_index(
        "ix_runs_troubled", "runs", ["submission_id"], sqlite_where=troubled, postgresql_where=troubled
    )
