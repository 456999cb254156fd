"""Shortcuts that make a test's SQLite database quick to create and to write."""

import sqlite3
import tempfile
from pathlib import Path

from sqlalchemy import Pool, event

from kernelgate_bot.store.database import open_database

_migrated = None


async def create_migrated(path):
    """Write an empty database with the current schema. Only the first call runs the migrations."""
    global _migrated
    if _migrated is None:
        with tempfile.TemporaryDirectory() as folder:
            async with open_database(f"sqlite:///{folder}/bot.db"):
                pass
            _migrated = Path(folder, "bot.db").read_bytes()
    path.write_bytes(_migrated)


def skip_fsync():
    """Stop this process's commits from waiting for the disk. They still survive a killed process."""

    @event.listens_for(Pool, "checkout")
    def _once(connection, record, _proxy):
        if isinstance(connection, sqlite3.Connection) and not record.info.get("unsynced"):
            connection.execute("PRAGMA synchronous=OFF")
            record.info["unsynced"] = True
