"""Check whether the bot could use its database, without creating or upgrading it."""

from pathlib import Path

from kernelgate.errors import KernelgateError
from kernelgate_bot.errors import StoreUnavailable
from kernelgate_bot.store.database import Database
from kernelgate_bot.store.inspection import Tables, inspect_tables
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
        file = Path(database.url.database or "").absolute()
        name = f"SQLite in {file}"
        if not file.parent.is_dir():
            return failed(
                "database", f"there is no folder {file.parent}", "create it, or correct DATABASE_URL"
            )
        if not file.exists():
            return warning("database", f"{name} is not created yet", _ELSEWHERE)
    try:
        tables = await inspect_tables(database)
    except (StoreUnavailable, ValueError) as error:
        return failed("database", error, _MEND)
    finally:
        await database.close()
    return {
        Tables.FORBIDDEN: failed(
            "database", "this role may not create tables", "make it the database's owner"
        ),
        Tables.MISSING: warning("database", f"{name} has no tables yet", _ELSEWHERE),
        Tables.NEWER: failed("database", f"{name} belongs to a newer kernelgate", "upgrade kernelgate here"),
        Tables.OLDER: warning("database", f"{name} is not upgraded yet", _ELSEWHERE),
        Tables.CURRENT: ok("database", f"{name} is writable and up to date"),
    }[tables]
