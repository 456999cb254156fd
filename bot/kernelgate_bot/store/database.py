"""Transactions, and the signals that wake whoever waits for their effect."""

import asyncio
import hashlib
import time
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

import asyncpg
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from pydantic import BaseModel
from sqlalchemy import URL, Connection, CursorResult, Executable, Table, event, exc, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from kernelgate.errors import KernelgateError
from kernelgate_bot.errors import StoreUnavailable

M = TypeVar("M", bound=BaseModel)

_CHANNEL = "kernelgate"
_CONNECTION_ERRORS = (OSError, asyncpg.PostgresError, asyncpg.InterfaceError)
_DEADLOCK = "40"
_POSTGRES_OUTAGES = ("08", "25006", _DEADLOCK, "53", "57", "58")
"""SQLSTATEs: connection, a read-only standby, disk or memory, shutdown, I/O."""
_SILENCE_SECONDS = 60
"""After this long, a server that does not answer, or a replica that holds locks, is taken for dead."""


class Signal(StrEnum):
    INBOX = "inbox"
    TASKS = "tasks"
    JOBS = "jobs"


class Transaction:
    def __init__(self, connection: AsyncConnection) -> None:
        self.connection = connection
        self.signals: set[Signal] = set()
        self.postgres = connection.dialect.name == "postgresql"

    async def execute(
        self, statement: Executable, rows: Sequence[Mapping[str, Any]] | None = None
    ) -> CursorResult[*tuple[Any, ...]]:
        with _naming_outages():
            return await self.connection.execute(statement, rows)

    @asynccontextmanager
    async def savepoint(self) -> AsyncIterator[None]:
        """An error undoes the block alone. StoreUnavailable must still end the whole transaction."""
        with _naming_outages():
            async with self.connection.begin_nested():
                yield

    async def all(self, model: type[M], statement: Executable) -> list[M]:
        return [model.model_validate(dict(row)) for row in (await self.execute(statement)).mappings()]

    async def first(self, model: type[M], statement: Executable) -> M | None:
        return next(iter(await self.all(model, statement)), None)

    async def scalar(self, statement: Executable) -> Any:
        return (await self.execute(statement)).scalar()

    def insert(self, table: Table) -> postgresql.Insert | sqlite.Insert:
        """An INSERT that takes ON CONFLICT."""
        return postgresql.insert(table) if self.postgres else sqlite.insert(table)

    async def put(self, table: Table, row: Mapping[str, Any]) -> None:
        """Insert the row, or overwrite the one with its primary key."""
        insert = self.insert(table).values(**row)
        update = {name: insert.excluded[name] for name in row}
        await self.execute(insert.on_conflict_do_update(index_elements=table.primary_key, set_=update))

    async def lock(self, name: str) -> None:
        """Held until the transaction ends. In SQLite every writer already has the whole database."""
        if self.postgres:
            key = int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
            await self.execute(select(func.pg_advisory_xact_lock(key)))


def _sqlite_engine(url: URL, connections: int, begin: str) -> AsyncEngine:
    engine = create_async_engine(
        url.set(drivername="sqlite+aiosqlite"),
        pool_size=connections,
        max_overflow=0,
        hide_parameters=True,
        connect_args={"timeout": 8, "isolation_level": None},
    )

    @event.listens_for(engine.sync_engine, "connect")
    def _durable(connection: Any, _: object) -> None:
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("PRAGMA synchronous=FULL")

    event.listen(engine.sync_engine, "begin", lambda connection: connection.exec_driver_sql(begin))
    return engine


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
    def __init__(self, address: str) -> None:
        self._url = _parse(address)
        self.postgres = self._url.drivername == "postgresql"
        self._signals = {signal: asyncio.Event() for signal in Signal}
        self.opened_at = time.time()
        self.failed_at = 0.0
        """The last time that it was out of reach or out of room."""
        if self.postgres:
            self._writer = create_async_engine(
                "postgresql+asyncpg://",
                async_creator=self._connect_postgres,
                pool_size=8,
                max_overflow=0,
                hide_parameters=True,
            )
            # A reader sees one moment, as in SQLite.
            self._reader = self._writer.execution_options(isolation_level="REPEATABLE READ")
        else:
            self._writer = _sqlite_engine(self._url, 1, "BEGIN IMMEDIATE")
            self._reader = _sqlite_engine(self._url, 4, "BEGIN")

    async def _connect_postgres(self) -> Any:
        # asyncpg reads libpq's parameters, such as sslmode, only from a whole URL.
        address = self._url.render_as_string(hide_password=False)
        connection = await asyncpg.connect(address, timeout=5, command_timeout=_SILENCE_SECONDS)
        await connection.execute(f"SET idle_in_transaction_session_timeout = '{_SILENCE_SECONDS}s'")
        return connection

    @asynccontextmanager
    async def _transaction(self, engine: AsyncEngine) -> AsyncIterator[Transaction]:
        try:
            with _naming_outages():
                async with engine.begin() as connection:
                    transaction = Transaction(connection)
                    yield transaction
                    for signal in transaction.signals if self.postgres else ():
                        await transaction.execute(select(func.pg_notify(_CHANNEL, signal.value)))
        except StoreUnavailable as error:
            if not _sqlstate(error.__cause__).startswith(_DEADLOCK):
                self.failed_at = time.time()
            raise
        for signal in transaction.signals:
            self.signal(signal)

    @asynccontextmanager
    async def write(self) -> AsyncIterator[Transaction]:
        """Keep it short, and never nest it: SQLite has one writing connection."""
        async with self._transaction(self._writer) as transaction:
            yield transaction

    @asynccontextmanager
    async def read(self) -> AsyncIterator[Transaction]:
        async with self._transaction(self._reader) as transaction:
            yield transaction

    def signal(self, signal: Signal) -> None:
        self._signals[signal].set()

    async def wait(self, signal: Signal, seconds: float) -> None:
        """For the one loop that serves this signal. The timeout covers a notification that was lost."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._signals[signal].wait()
        self._signals[signal].clear()

    async def listen(self) -> None:
        """Pass on other replicas' signals for as long as the connection lasts. PostgreSQL only."""
        with _naming_outages():
            connection = await self._connect_postgres()
            try:
                await connection.add_listener(_CHANNEL, lambda *notice: self.signal(Signal(notice[-1])))
                while True:
                    await asyncio.sleep(10)
                    await connection.execute("SELECT 1", timeout=10)
            finally:
                connection.terminate()

    async def migrate(self) -> None:
        def upgrade(connection: Connection) -> None:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(Path(__file__).parent / "migrations"))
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
        await self._writer.dispose()
        await self._reader.dispose()


@asynccontextmanager
async def open_database(address: str) -> AsyncIterator[Database]:
    database = Database(address)
    try:
        await database.migrate()
        yield database
    finally:
        await database.close()
