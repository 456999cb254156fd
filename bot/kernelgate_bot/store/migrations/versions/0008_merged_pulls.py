"""Tell a merged pull request from one that was only closed."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("pulls", sa.Column("merged", sa.Boolean, nullable=False, server_default=sa.false()))
