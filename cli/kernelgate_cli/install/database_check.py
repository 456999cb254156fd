"""Whether the bot could use its database. It is neither created nor upgraded."""

from pathlib import Path

from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import exc, make_url, text

from kernelgate.errors import KernelgateError
from kernelgate_bot.errors import StoreUnavailable
from kernelgate_bot.store import migrations
from kernelgate_bot.store.database import Database, Transaction
from kernelgate_cli.install.findings import Finding, failed, ok, warning

_MEND = "correct DATABASE_URL, start the database, or let this user write to it"
_ELSEWHERE = "start `kernelgate serve`; if it is running, run doctor in its folder, with its DATABASE_URL"


async def check_database(address: str) -> Finding:
    try:
        database = Database(address)
    except KernelgateError as error:
        return failed("database", error, "correct it, or unset it to use SQLite")
    name = "PostgreSQL"
    if not database.postgres:
        file = Path(make_url(address).database or "").absolute()
        name = f"SQLite in {file}"
        if not file.parent.is_dir():
            return failed(
                "database", f"there is no folder {file.parent}", "create it, or correct DATABASE_URL"
            )
        if not file.exists():
            return warning("database", f"{name} is not created yet", _ELSEWHERE)
    try:
        async with database.write() as tx:
            return await _examine(tx, name)
    except (StoreUnavailable, exc.DBAPIError, ValueError) as error:
        return failed("database", getattr(error, "orig", error), _MEND)
    finally:
        await database.close()


async def _examine(tx: Transaction, name: str) -> Finding:
    version = await tx.connection.run_sync(
        lambda sync: MigrationContext.configure(sync).get_current_revision()
    )
    if version is None:
        if tx.postgres and not await tx.scalar(
            text("SELECT has_schema_privilege(current_schema(), 'CREATE')")
        ):
            return failed("database", "this role may not create tables", "make it the database's owner")
        return warning("database", f"{name} has no tables yet", _ELSEWHERE)
    known = [each.revision for each in ScriptDirectory(Path(migrations.__file__).parent).walk_revisions()]
    if version not in known:
        return failed("database", f"{name} belongs to a newer kernelgate", "upgrade kernelgate here")
    await tx.execute(text("UPDATE alembic_version SET version_num = version_num WHERE 1 = 0"))
    if version != known[0]:
        return warning("database", f"{name} is not upgraded yet", _ELSEWHERE)
    return ok("database", f"{name} is writable and up to date")
