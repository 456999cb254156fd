"""A private PostgreSQL server. Import `postgres` and `database_url` into a conftest.py."""

import asyncio
import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import pytest

from tests.support.needs import need


class Postgres:
    """Listens only on a socket in its own folder."""

    def __init__(self, programs, folder):
        self._programs, self._folder = programs, folder
        self._server = None
        self._as = {"cwd": folder}
        if os.getuid() == 0:  # It refuses to run as root.
            shutil.chown(folder, "postgres", "postgres")
            self._as |= {"user": "postgres", "group": "postgres", "extra_groups": []}
        self._run(
            "initdb", "-D", "data", "-U", "bot", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"
        )

    def _run(self, program, *args, check=True):
        done = subprocess.run([self._programs / program, *args], capture_output=True, text=True, **self._as)
        assert not (check and done.returncode), done.stderr
        return done.returncode == 0

    @property
    def _address(self):
        return "-h", self._folder, "-p", "5432", "-U", "bot"

    @property
    def running(self):
        return self._server is not None

    def start(self):
        if self.running:
            return
        settings = ["listen_addresses=", "port=5432", "fsync=off", "shared_buffers=16MB"]
        command = [self._programs / "postgres", "-D", "data", "-k", self._folder]
        log = self._folder / "log"
        with log.open("a") as output:
            self._server = subprocess.Popen(
                [*command, *(f"--{each}" for each in settings)], stdout=output, stderr=output, **self._as
            )
        while not self._run("pg_isready", *self._address, "-d", "postgres", check=False):
            assert self._server.poll() is None, log.read_text()
            time.sleep(0.05)

    def stop(self):
        """Without a checkpoint or a goodbye, as in a crash."""
        if self.running:
            self._server.send_signal(signal.SIGQUIT)
            self._server.wait()
            self._server = None

    @contextlib.asynccontextmanager
    async def down(self):
        await asyncio.to_thread(self.stop)
        try:
            yield
        finally:
            await asyncio.to_thread(self.start)

    def new_database(self):
        self.start()  # A test that failed may have left it stopped.
        name = f"test_{uuid.uuid4().hex}"
        self._run("createdb", *self._address, name)
        return f"postgresql://bot@/{name}?host={self._folder}&port=5432"


@pytest.fixture(scope="session")
def postgres():
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    need(installed, "PostgreSQL is not installed")
    # pytest's own folders are closed to other users, and too long for a socket's path.
    with tempfile.TemporaryDirectory(prefix="kernelgate-pg-") as folder:
        server = Postgres(installed[-1].parent, Path(folder))
        try:
            yield server
        finally:
            server.stop()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/bot.db"
    return request.getfixturevalue("postgres").new_database()
