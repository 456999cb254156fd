"""Keep the tests that full runs saw off, what probes show of each, and which markers an offer changes."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "observations",
        sa.Column("repository_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("branch", sa.Text, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("observation", sa.Text, nullable=False),
    )
    op.add_column("trackers", sa.Column("observed_at", sa.Double, nullable=False, server_default="0"))
    op.add_column("trackers", sa.Column("coverage", sa.Text))
    op.add_column("markers", sa.Column("probed", sa.Text, nullable=False, server_default="unknown"))
    op.add_column("markers", sa.Column("seen", sa.Text, nullable=False, server_default="{}"))
    op.add_column("offers", sa.Column("markers", sa.Text, nullable=False, server_default="[]"))
    op.execute("UPDATE markers SET probed = 'passes' WHERE stage = 'ready'")
