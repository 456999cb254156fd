"""Transactions, and the signals that wake whoever waits for their effect."""

import asyncio
import hashlib
import time
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, suppress
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import asyncpg
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from pydantic import BaseModel
from sqlalchemy import URL, ColumnElement, Connection, CursorResult, Executable, Table, exc, func, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncConnection

from kernelgate.errors import KernelgateError
from kernelgate_bot.errors import StoreUnavailable
from kernelgate_bot.store.postgres import Postgres
from kernelgate_bot.store.sqlite import InlineConnection, Sqlite

M = TypeVar("M", bound=BaseModel)
Clock = Callable[[], float]
"""Gives the time in seconds since the epoch. Every stored time comes from the database's clock."""

MIGRATIONS = Path(__file__).parent / "migrations"

_CHANNEL = "kernelgate"
_CONNECTION_ERRORS = (OSError, asyncpg.PostgresError, asyncpg.InterfaceError)
_DEADLOCK = "40"
_POSTGRES_OUTAGES = ("08", "25006", _DEADLOCK, "53", "57", "58")
"""SQLSTATEs: connection, a read-only standby, disk or memory, shutdown, I/O."""


class Signal(StrEnum):
    INBOX = "inbox"
    TASKS = "tasks"
    JOBS = "jobs"


@cache  # Building a statement's `excluded` takes longer than running it.
def _insert(postgres: bool, table: Table) -> postgresql.Insert | sqlite.Insert:
    return postgresql.insert(table) if postgres else sqlite.insert(table)


@cache
def _overwrite(postgres: bool, table: Table, columns: tuple[str, ...]) -> Executable:
    insert = _insert(postgres, table)
    update = {name: insert.excluded[name] for name in columns}
    return insert.on_conflict_do_update(index_elements=table.primary_key, set_=update)


class Transaction:
    def __init__(self, connection: AsyncConnection | InlineConnection, now: Clock) -> None:
        self.connection = connection
        self.now = now
        self.signals: set[Signal] = set()
        self.postgres = isinstance(connection, AsyncConnection)

    async def execute(
        self, statement: Executable, rows: Sequence[Mapping[str, Any]] | None = None
    ) -> CursorResult[*tuple[Any, ...]]:
        with _naming_outages():
            return await self.connection.execute(statement, rows)

    @asynccontextmanager
    async def savepoint(self) -> AsyncIterator[None]:
        """Undo the block alone if it fails. StoreUnavailable must still end the whole transaction."""
        with _naming_outages():
            async with self.connection.begin_nested():
                yield

    async def all(self, model: type[M], statement: Executable) -> list[M]:
        return [model.model_validate(dict(row)) for row in (await self.execute(statement)).mappings()]

    async def first(self, model: type[M], statement: Executable) -> M | None:
        return next(iter(await self.all(model, statement)), None)

    async def scalar(self, statement: Executable) -> Any:
        return (await self.execute(statement)).scalar()

    async def scalars(self, statement: Executable) -> list[Any]:
        return list((await self.execute(statement)).scalars())

    def insert(self, table: Table) -> postgresql.Insert | sqlite.Insert:
        """Return an INSERT that takes ON CONFLICT."""
        return _insert(self.postgres, table)

    async def put(self, table: Table, *rows: Mapping[str, Any]) -> None:
        """Insert rows that have the same columns, overwriting any with the same primary key."""
        if rows:
            await self.execute(_overwrite(self.postgres, table, tuple(rows[0])), rows)

    async def update(self, table: Table, /, *where: ColumnElement[bool], **values: Any) -> bool:
        """Set `values` in the matching rows, and return whether there were any."""
        return bool((await self.execute(table.update().where(*where).values(**values))).rowcount)

    async def lock(self, name: str) -> None:
        """Take a named lock until the transaction ends. In SQLite a writer already has the whole database."""
        if self.postgres:
            key = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
            await self.execute(func.pg_advisory_xact_lock(key).select())


def _parse(address: str) -> URL:
    with suppress(exc.ArgumentError, ValueError):
        url = make_url(address)
        if url.get_backend_name() in ("postgres", "postgresql"):
            return url.set(drivername="postgresql")
        if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
            return url
    raise KernelgateError("DATABASE_URL should be sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME")


def _sqlstate(error: BaseException | None) -> str:
    return str(getattr(getattr(error, "orig", None), "sqlstate", ""))


@contextmanager
def _naming_outages() -> Iterator[None]:
    try:
        yield
    except (*_CONNECTION_ERRORS, exc.TimeoutError) as error:
        raise StoreUnavailable(f"the database is not answering: {error}") from error
    except exc.DBAPIError as error:
        if (
            isinstance(error, exc.OperationalError | exc.InterfaceError)
            or error.connection_invalidated
            or _sqlstate(error).startswith(_POSTGRES_OUTAGES)
        ):
            raise StoreUnavailable(f"the database is not answering: {error.orig}") from error
        raise


class Database:
    def __init__(self, address: str, clock: Clock = time.time) -> None:
        self.clock = clock
        self.url = _parse(address)
        self.postgres = self.url.drivername == "postgresql"
        self._signals = {signal: asyncio.Event() for signal in Signal}
        self.opened_at = self.clock()
        self.failed_at = 0.0
        """The last time that it was out of reach or out of room."""
        self._engine = Postgres(self.url) if self.postgres else Sqlite(self.url)

    @asynccontextmanager
    async def _transaction(
        self, opening: AbstractAsyncContextManager[AsyncConnection | InlineConnection]
    ) -> AsyncIterator[Transaction]:
        try:
            with _naming_outages():
                async with opening as connection:
                    transaction = Transaction(connection, self.clock)
                    yield transaction
                    for signal in transaction.signals if self.postgres else ():
                        await transaction.execute(func.pg_notify(_CHANNEL, signal.value).select())
        except StoreUnavailable as error:
            if not _sqlstate(error.__cause__).startswith(_DEADLOCK):
                self.failed_at = self.clock()
            raise
        for signal in transaction.signals:
            self.signal(signal)

    def write(self, *, urgent: bool = False) -> AbstractAsyncContextManager[Transaction]:
        """Open a write transaction; urgent ones go first. SQLite has one writer: be brief, never nest."""
        return self._transaction(self._engine.write(urgent))

    def read(self) -> AbstractAsyncContextManager[Transaction]:
        return self._transaction(self._engine.read())

    def signal(self, signal: Signal) -> None:
        self._signals[signal].set()

    async def wait(self, signal: Signal, seconds: float) -> None:
        """Wait for a signal, which only one loop may do. The timeout covers a lost notification."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._signals[signal].wait()
        self._signals[signal].clear()

    async def listen(self) -> None:
        """Pass on other replicas' signals for as long as the connection lasts. PostgreSQL only."""
        assert isinstance(self._engine, Postgres)
        with _naming_outages():
            await self._engine.listen(_CHANNEL, lambda name: self.signal(Signal(name)))

    async def migrate(self) -> None:
        def upgrade(connection: Connection) -> None:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS))
            command.upgrade(config, "head")

        try:
            async with self.write() as transaction:
                await transaction.lock("migrate")
                await transaction.connection.run_sync(upgrade)
        except StoreUnavailable as error:
            raise KernelgateError(f"{error}. Check DATABASE_URL.") from error
        except exc.DatabaseError as error:
            raise KernelgateError(
                f"the database cannot be used: {error.orig}. Check DATABASE_URL."
            ) from error
        except CommandError as error:
            raise KernelgateError(
                f"the database belongs to a newer kernelgate ({error}). Run that one, or restore a backup."
            ) from error

    async def close(self) -> None:
        await self._engine.close()


@asynccontextmanager
async def open_database(address: str, clock: Clock = time.time) -> AsyncIterator[Database]:
    database = Database(address, clock)
    try:
        await database.migrate()
        yield database
    finally:
        await database.close()
