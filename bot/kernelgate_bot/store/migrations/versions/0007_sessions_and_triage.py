"""Keep the sessions that are signed in, and what triage shows: labels, failures so far and the next step."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "sessions",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("expires_at", sa.Double, nullable=False),
    )
    op.add_column("pulls", sa.Column("labels", sa.Text, nullable=False, server_default="[]"))
    op.add_column("pulls", sa.Column("progress", sa.Text))
    op.add_column("report_pieces", sa.Column("failures", sa.Integer, nullable=False, server_default="0"))
