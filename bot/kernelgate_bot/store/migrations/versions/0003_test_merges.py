"""Keep a run's test merge, and the failures that were retested."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("runs", sa.Column("merge", sa.Text()))
    op.add_column("runs", sa.Column("retested", sa.Text(), nullable=False, server_default="[]"))
