"""Give runs a purpose, jobs a commit and needs, and runners their capabilities."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _add(table: str, column: str, default: str) -> None:
    op.add_column(table, sa.Column(column, sa.Text(), nullable=False, server_default=default))


def upgrade() -> None:
    _add("runs", "purpose", "change")
    op.execute("UPDATE runs SET purpose = 'merge_group' WHERE kind = 'merge_group'")
    op.execute("UPDATE runs SET purpose = 'probe', paused = false WHERE kind = 'tracking'")

    _add("jobs", "commit", "")
    _add("jobs", "needs", "[]")
    _add("jobs", "requires", "test")
    op.execute('UPDATE jobs SET "commit" = (SELECT head_sha FROM runs WHERE runs.id = jobs.run_id)')
    op.execute("UPDATE jobs SET requires = 'probe' WHERE idle")
    op.drop_index("jobs_demand", "jobs")
    op.create_index(
        "jobs_demand",
        "jobs",
        ["state", "repository_id", "match", "trusted", "idle", "requires", "not_before"],
    )

    _add("devices", "capabilities", '["probe","test"]')
