"""Find out whether a database is usable, without creating or upgrading it."""

from enum import Enum, auto

from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import exc, text

from kernelgate_bot.errors import StoreUnavailable
from kernelgate_bot.store.database import MIGRATIONS, Database

_MAY_CREATE = text("SELECT has_schema_privilege(current_schema(), 'CREATE')")


class Tables(Enum):
    FORBIDDEN = auto()
    MISSING = auto()
    NEWER = auto()
    OLDER = auto()
    CURRENT = auto()


async def inspect_tables(database: Database) -> Tables:
    """Compare the tables with this version's. Raise StoreUnavailable if they cannot be written."""
    known = [each.revision for each in ScriptDirectory(MIGRATIONS).walk_revisions()]
    try:
        async with database.write() as tx:
            version = await tx.connection.run_sync(
                lambda sync: MigrationContext.configure(sync).get_current_revision()
            )
            if version is None:
                return (
                    Tables.FORBIDDEN if tx.postgres and not await tx.scalar(_MAY_CREATE) else Tables.MISSING
                )
            if version not in known:
                return Tables.NEWER
            await tx.execute(text("UPDATE alembic_version SET version_num = version_num WHERE 1 = 0"))
    except exc.DBAPIError as error:
        raise StoreUnavailable(error.orig) from error
    return Tables.CURRENT if version == known[0] else Tables.OLDER
