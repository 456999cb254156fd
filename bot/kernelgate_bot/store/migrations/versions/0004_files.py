"""Keep the files that jobs leave."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "files",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        *(sa.Column(name, sa.BigInteger(), nullable=False) for name in ("repository_id", "job_id", "size")),
        *(
            sa.Column(name, sa.Text(), nullable=False)
            for name in ("scope", "kind", "name", "version", "digest")
        ),
        sa.Column("used_at", sa.Double(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("files_scope", "files", ["repository_id", "scope", "kind"])
    op.create_index("files_digest", "files", ["repository_id", "digest"])
    op.create_index("files_job", "files", ["job_id"])
