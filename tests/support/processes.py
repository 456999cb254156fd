"""`kernelgate serve` and `kernelgate runner` as processes of their own, to be killed and started again."""

import asyncio
import contextlib
import json
import os
import re
import signal
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import select

from kernelgate_bot.store import runners
from kernelgate_bot.store.database import Database, open_database
from kernelgate_bot.store.schema import inbox
from tests.support.forks import start_command
from tests.support.hub import Project, eventually


class Process:
    def __init__(self, args, environment, log):
        self.log, self.port = log, None
        log.touch()
        self._process = start_command(args, log.parent, environment, log, log)
        self.pid = self._process.pid

    @property
    def alive(self):
        return self._process.is_alive()

    def signal(self, number):
        if self.alive:
            os.kill(self.pid, number)

    async def says(self, pattern):
        def found():
            alive, text = self.alive, self.log.read_text()
            match = re.search(pattern, text)
            assert match or alive, text
            return match

        return await eventually(found)

    async def exit_code(self):
        await eventually(lambda: not self.alive)
        return self._process.exitcode

    def kill(self):
        self.signal(signal.SIGKILL)
        self._process.join()


async def _copy(reader, writer):
    with contextlib.suppress(OSError), contextlib.closing(writer):
        while data := await reader.read(65536):
            writer.write(data)


@dataclass
class Deployment:
    """Bots behind one address, as behind a load balancer, and runners."""

    project: Project
    folder: Path
    database: Database
    environment: dict
    url: str = ""
    processes: list = field(default_factory=list)
    _connections: int = 0

    @property
    def bots(self):
        return [each for each in self.processes if each.port and each.alive]

    def _start(self, args, environment):
        log = self.folder / f"{len(self.processes)}-{args[0]}.log"
        self.processes.append(Process(args, environment, log))
        return self.processes[-1]

    async def start_bot(self):
        bot = self._start(["serve"], self.environment)
        bot.port = int((await bot.says(r"listening on port (\d+)"))[1])
        return bot

    async def token(self):
        async with self.database.write() as tx:
            return await runners.add(tx, os.urandom(4).hex(), [self.project.repo.full_name])

    async def has_every_event(self):
        """Return whether every event in GitHub's log has been stored and handled."""
        await self.project.hub.webhooks.delivered()
        sent = {each.guid for each in self.project.hub.webhooks.log}
        async with self.database.read() as tx:
            handled = await tx.execute(select(inbox.c.delivery).where(inbox.c.state != "waiting"))
            return sent <= set(handled.scalars())

    async def start_runner(self, **settings):
        token = await self.token()
        config = self.folder / f"runner-{len(self.processes)}.yml"
        config.write_text(json.dumps({"url": self.url, "work_dir": f"work-{config.stem}", **settings}))
        runner = self._start(["runner", "--config", str(config)], {"KERNELGATE_RUNNER_TOKEN": token})
        await runner.says("is serving")
        return runner

    async def forward(self, reader, writer):
        self._connections += 1
        with contextlib.suppress(OSError, asyncio.CancelledError), contextlib.closing(writer):
            if bots := self.bots:
                port = bots[self._connections % len(bots)].port
                from_bot, to_bot = await asyncio.open_connection("127.0.0.1", port)
                await asyncio.gather(_copy(reader, to_bot), _copy(from_bot, writer))


@contextlib.asynccontextmanager
async def deploy(project, folder, database_url, **variables):
    """Yield a deployment with no process yet. Those that it starts are killed at the end."""
    environment = project.bot_environment() | {
        "DATABASE_URL": database_url,
        "PORT": "0",
        "KERNELGATE_HOST": "127.0.0.1",
        "KERNELGATE_CACHE_DIR": str(folder / "mirrors"),
        "KERNELGATE_LEASE_SECONDS": "4",
        "KERNELGATE_SWEEP_SECONDS": "2",
        "KERNELGATE_GITHUB_TIMEOUT_SECONDS": "3",
        "KERNELGATE_WRITES_PER_HOUR": "0",
        **variables,
    }
    async with open_database(database_url) as database:
        deployment = Deployment(project, folder, database, environment)
        front = await asyncio.start_server(deployment.forward, "127.0.0.1", 0)
        deployment.url = f"http://127.0.0.1:{front.sockets[0].getsockname()[1]}"
        project.app.webhook_url = f"{deployment.url}/webhook"
        try:
            yield deployment
        finally:
            front.close()
            for process in deployment.processes:
                process.kill()
                print(f"{process.log.name}:\n{process.log.read_text()[-3000:]}")
