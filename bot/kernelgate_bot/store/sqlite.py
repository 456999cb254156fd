"""Use SQLite from asyncio, without aiosqlite.

aiosqlite makes several trips to a thread for each statement, and a trip costs more than the statement: too
slow for a burst of webhooks. So statements run on the event loop, and only what can block goes to a thread:
taking the write lock, and the commit with its fsync. In WAL mode readers wait for nobody.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from sqlalchemy import URL, Connection, CursorResult, Engine, Executable, create_engine, event

T = TypeVar("T")

_LOCK_SECONDS = 8
_TURN_SECONDS = 30


@dataclass(frozen=True)
class InlineConnection:
    """A blocking connection with the methods of `AsyncConnection` that transactions use."""

    _connection: Connection

    async def execute(
        self, statement: Executable, rows: Sequence[Mapping[str, Any]] | None = None
    ) -> CursorResult[*tuple[Any, ...]]:
        result = self._connection.execute(statement, rows)
        # Fetched at once, as from PostgreSQL, so that later statements cannot change the rows.
        return cast("CursorResult[*tuple[Any, ...]]", result.freeze()()) if result.returns_rows else result

    async def run_sync(self, work: Callable[[Connection], T]) -> T:
        return work(self._connection)

    @asynccontextmanager
    async def begin_nested(self) -> AsyncIterator[None]:
        with self._connection.begin_nested():
            yield


def _engine(url: URL, begin: str) -> Engine:
    engine = create_engine(
        url.set(drivername="sqlite"),
        max_overflow=-1,  # Waiting for a connection would stop the event loop.
        hide_parameters=True,
        connect_args={"timeout": _LOCK_SECONDS, "isolation_level": None},
    )

    @event.listens_for(engine, "connect")
    def _durable(connection: Any, _: object) -> None:
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("PRAGMA synchronous=FULL")
        # Some builds zero every page that they free, which writes each webhook's body a second time.
        connection.execute("PRAGMA secure_delete=FAST")

    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(begin))
    return engine


class Sqlite:
    def __init__(self, url: URL) -> None:
        self._readers = _engine(url, "BEGIN")
        self._writers = _engine(url, "BEGIN IMMEDIATE")
        self._writer: Connection | None = None
        self._thread = ThreadPoolExecutor(1)
        self._turn = asyncio.Lock()
        self._line = asyncio.Lock()
        """The queue for `_turn`. Only its first waits for the turn, so an urgent writer passes the rest."""

    @asynccontextmanager
    async def read(self) -> AsyncIterator[InlineConnection]:
        with self._readers.begin() as connection:
            yield InlineConnection(connection)

    @asynccontextmanager
    async def write(self, urgent: bool) -> AsyncIterator[InlineConnection]:
        async with AsyncExitStack() as stack:
            async with asyncio.timeout(_TURN_SECONDS), nullcontext() if urgent else self._line:
                await stack.enter_async_context(self._turn)
            try:
                connection = await self._in_thread(self._begin)
                yield InlineConnection(connection)
                await self._in_thread(connection.commit)
            except BaseException:
                # The one thread keeps order: this follows a step that was cancelled, and precedes the next.
                self._thread.submit(self._disconnect)
                raise

    async def close(self) -> None:
        await self._in_thread(self._disconnect)
        self._thread.shutdown()
        self._readers.dispose()
        self._writers.dispose()

    async def _in_thread(self, step: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, step)

    def _begin(self) -> Connection:
        self._writer = self._writer or self._writers.connect()
        self._writer.begin()
        return self._writer

    def _disconnect(self) -> None:
        """Close the writer's connection, which rolls back."""
        writer, self._writer = self._writer, None
        if writer:
            writer.close()
