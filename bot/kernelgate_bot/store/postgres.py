"""PostgreSQL, which several replicas can share."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from typing import Any

import asyncpg
from sqlalchemy import URL
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine

_SILENCE_SECONDS = 60
"""How long until a silent server, or a silent replica that holds locks, is taken for dead."""


class Postgres:
    def __init__(self, url: URL) -> None:
        self._url = url
        self._writers = create_async_engine(
            "postgresql+asyncpg://",
            async_creator=self._connect,
            pool_size=8,
            max_overflow=0,
            hide_parameters=True,
        )
        # A reader sees one moment, as in SQLite.
        self._readers = self._writers.execution_options(isolation_level="REPEATABLE READ")

    async def _connect(self) -> Any:
        # asyncpg reads libpq's parameters, such as sslmode, only from a whole URL.
        address = self._url.render_as_string(hide_password=False)
        connection = await asyncpg.connect(address, timeout=5, command_timeout=_SILENCE_SECONDS)
        await connection.execute(f"SET idle_in_transaction_session_timeout = '{_SILENCE_SECONDS}s'")
        return connection

    def read(self) -> AbstractAsyncContextManager[AsyncConnection]:
        return self._readers.begin()

    def write(self, urgent: bool) -> AbstractAsyncContextManager[AsyncConnection]:
        """Open a write transaction. Writers run side by side, so urgency makes no difference."""
        return self._writers.begin()

    async def listen(self, channel: str, notify: Callable[[str], None]) -> None:
        """Call `notify` with each message on a channel, for as long as the connection lasts."""
        connection = await self._connect()
        try:
            await connection.add_listener(channel, lambda *notice: notify(notice[-1]))
            while True:
                await asyncio.sleep(10)
                await connection.execute("SELECT 1", timeout=10)
        finally:
            connection.terminate()

    async def close(self) -> None:
        await self._writers.dispose()
