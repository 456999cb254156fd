"""Keep watched branches, the commits that broke them, and the device time that selection saved."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def _table(name: str, keys: dict[str, Any], required: dict[str, Any], optional: dict[str, Any]) -> None:
    keys = {"repository_id": sa.BigInteger, **keys}
    op.create_table(
        name,
        *(sa.Column(column, kind, primary_key=True, autoincrement=False) for column, kind in keys.items()),
        *(sa.Column(column, kind, nullable=False) for column, kind in required.items()),
        *(sa.Column(column, kind) for column, kind in optional.items()),
    )


def _texts(*names: str) -> dict[str, Any]:
    return dict.fromkeys(names, sa.Text)


def upgrade() -> None:
    _table(
        "branches",
        _texts("name"),
        _texts("state", "learnt_from", "issue_digest"),
        {"full_run_id": sa.BigInteger, "trial": sa.Text, "issue_number": sa.BigInteger},
    )
    _table("last_passes", _texts("branch", "suite", "device", "variant"), _texts("passes"), {})
    _table(
        "culprits",
        _texts("key"),
        {**_texts("branch", "commits", "cell", "tests"), "found_at": sa.Double, "told": sa.Boolean},
        {"pull": sa.BigInteger},
    )
    _table("savings", {"run_id": sa.BigInteger}, dict.fromkeys(("at", "used", "saved"), sa.Double), {})
