"""The real bot, in this process, on the local GitHub, with real runners or scripted ones."""

import asyncio
import contextlib
import time
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import bindparam, exists, func, or_, select

from kernelgate.model import protocol
from kernelgate.model.jobs import Device
from kernelgate.model.protocol import DeviceStatus, Ending, Hello, Lease, LeaseRequest, Update
from kernelgate.model.results import AnyReport, ListedTest, Result, Status
from kernelgate_bot.server import Bot, running_bot
from kernelgate_bot.settings import Settings
from kernelgate_bot.store import runners
from kernelgate_bot.store.database import Signal
from kernelgate_bot.store.rows import TaskKind
from kernelgate_bot.store.schema import inbox, tasks
from kernelgate_runner.agent.loop import run_agent
from kernelgate_runner.settings import RunnerSettings
from tests.support.databases import create_migrated
from tests.support.github.hub import UNWATCHED
from tests.support.hub import Project, create_project, eventually

CONFIG = ".github/kernelgate.yml"
WATCHED_SUITE = "suites:\n  unit: {type: pytest, root: tests, devices: [cpu]}\n"
SUITE = UNWATCHED + WATCHED_SUITE
FILES = {
    CONFIG: SUITE,
    "tests/test_a.py": "def test_one(): pass\ndef test_two(): pass\n",
    "tests/test_b.py": "def test_one(): pass\n",
}
ONE, TWO = "tests/test_a.py::test_one", "tests/test_a.py::test_two"
CPU = Device(id="cpu", name="Test CPU", driver="pocl", driver_version="3.0", features=("cpu", "pocl"))
GPU = Device(id="gpu", name="Scripted GPU", driver="acme", driver_version="1.2", features=("gpu", "acme"))
DECLARED_CPU = {
    "opencl": {"enabled": False},
    "devices": {"host": {"features": ["cpu"], "health": "true", "version": "echo 1.0"}},
}

_NOW = bindparam("now", type_=tasks.c.due_at.type)
_SCHEDULED = (func.coalesce(tasks.c.due_at, 0) > _NOW) & (tasks.c.subject == "")
_DUE = or_(tasks.c.locked_by.is_not(None), tasks.c.due_at < _NOW + 5)
_BUSY = select(
    exists().where(inbox.c.state == "waiting")
    | exists().where(_DUE, ~_SCHEDULED, tasks.c.kind != TaskKind.LEASES)
)


def report_of(statuses, message="assert 1 == 2", **more):
    """Return a whole report, given a status for each test id."""
    return AnyReport(
        planned=[ListedTest(id=test, path=test.partition("::")[0]) for test in statuses],
        results=[
            Result(id=test, status=status, message=message * Status(status).is_failure)
            for test, status in statuses.items()
        ],
        **more,
    )


PASSING = report_of({ONE: "passed", TWO: "passed"})
FAILING = report_of({ONE: "failed", TWO: "passed"})
_OLD_FAILURE = Result(id=ONE, status="failed", message="assert 1 == 2", log="left 1", digest="d", order="o")
ALREADY_FAILING = FAILING.model_copy(
    update={
        "results": (_OLD_FAILURE, FAILING.results[1]),
        "base_results": (*(_OLD_FAILURE,) * 3, _OLD_FAILURE.model_copy(update={"alone": True})),
    }
)


@dataclass
class Wire:
    """Speaks the runner protocol over HTTP, so that a test decides what a job reports and when."""

    session: object
    url: str
    token: str
    device: Device = CPU
    sandboxed: bool = True
    capabilities: tuple = protocol.FIRST_CAPABILITIES
    sent: dict = field(default_factory=dict)

    async def post(self, path, body, version=protocol.VERSION):
        headers = {"Authorization": f"Bearer {self.token}", protocol.VERSION_HEADER: str(version)}
        data = body if isinstance(body, bytes) else body.model_dump_json()
        async with self.session.post(
            f"{self.url}{protocol.PREFIX}{path}", data=data, headers=headers
        ) as reply:
            return reply.status, await reply.read()

    async def hello(self, sickness=None):
        status = DeviceStatus(device=self.device, sickness=sickness)
        return await self.post(
            "/hello", Hello(devices=[status], sandboxed=self.sandboxed, capabilities=self.capabilities)
        )

    async def poll(self, seconds=0):
        request = LeaseRequest(
            device=self.device, sandboxed=self.sandboxed, capabilities=self.capabilities, wait_seconds=seconds
        )
        status, body = await self.post("/leases", request)
        assert status in (200, 204, 503), body
        return Lease.model_validate_json(body) if status == 200 else None

    async def lease(self):
        return await eventually(lambda: self.poll(5))

    async def send(self, lease, report=None, ending=None):
        """Send an update and return the HTTP status. By default the base has the same tests."""
        if report and ending is Ending.DONE and getattr(lease.spec, "compare", False) and not report.compared:
            report = report.model_copy(update={"compared": True, "base_planned": report.planned})
        self.sent[lease.id] = self.sent.get(lease.id, 0) + 1
        update = Update(sequence=self.sent[lease.id], report=report or AnyReport(), ending=ending)
        return (await self.post(f"/leases/{lease.id}/updates", update))[0]

    async def work(self, report=PASSING):
        """Take the next job and finish it."""
        lease = await self.lease()
        assert await self.send(lease, report, Ending.DONE) == 204
        return lease


@dataclass
class Clock:
    """The real time, plus the seconds that a test has skipped."""

    skipped: float = 0

    def __call__(self):
        return time.time() + self.skipped


@dataclass
class Bench:
    project: Project
    bot: Bot
    folder: Path
    stack: contextlib.AsyncExitStack
    made: int = 0

    @property
    def url(self):
        return f"http://127.0.0.1:{self.bot.port}"

    @property
    def hub(self):
        return self.project.hub

    @property
    def maintainer(self):
        return self.project.maintainer

    @property
    def database(self):
        return self.bot.services.database

    def _name(self, prefix):
        self.made += 1
        return f"{prefix}{self.made}"

    async def token(self, *repositories):
        async with self.database.write() as tx:
            return await runners.add(tx, self._name("runner"), repositories or [self.project.repo.full_name])

    async def wire(self, device=CPU, *repositories, **options):
        wire = Wire(self.hub.session, self.url, await self.token(*repositories), device, **options)
        assert (await wire.hello())[0] == 200
        return wire

    async def runner(self, only=(), **settings):
        """Start a real runner. With no settings it has one declared device and needs no OpenCL."""
        given = {"url": self.url, "work_dir": self.folder / self._name("work"), **(settings or DECLARED_CPU)}
        running = asyncio.create_task(
            run_agent(RunnerSettings.model_validate(given), await self.token(), only=only)
        )
        self.stack.push_async_callback(asyncio.wait, [running])
        self.stack.callback(running.cancel)
        return running

    def edit(self):
        """Return a new change to one test file."""
        return {"tests/test_a.py": f"{FILES['tests/test_a.py']}# {self._name('edit')}\n"}

    async def pull(self, files=None, title="Change", body="", *, by=None, branch=None, **options):
        """Open a pull request, and wait until the bot has dealt with it."""
        person, branch = by or self.maintainer, branch or self._name("branch")
        await person.push(branch, files or self.edit())
        number = await person.open_pull(branch, title, body, **options)
        await self.settle()
        return number

    async def say(self, number, text, by=None):
        """Comment, and return the comment as it stands once the bot has dealt with it."""
        comment_id = await (by or self.maintainer).comment(number, text)
        await self.settle()
        return next(each for each in await self.maintainer.comments(number) if each.id == comment_id)

    async def settle(self):
        """Wait until every webhook is handled, and no task is running or about to."""

        async def quiet():
            await self.hub.webhooks.delivered()
            async with self.database.read() as tx:
                return not (await tx.execute(_BUSY, [{"now": tx.now()}])).scalar()

        async def twice():
            return await quiet() and await quiet()

        await eventually(twice)

    def skip(self, seconds):
        """Move the bot's clock forward, and have it look for what has become due."""
        self.database.clock.skipped += seconds
        for signal in Signal:
            self.database.signal(signal)

    async def check(self, number):
        await self.settle()
        return await self.maintainer.check(number)

    async def verdict(self, number):
        """Wait for the check to complete, and return it."""

        async def completed():
            check = await self.check(number)
            return check if check and check.conclusion else None

        return await eventually(completed, timeout=120)

    async def bot_comments(self, number):
        await self.settle()
        return [each for each in await self.maintainer.comments(number) if each.app_id]

    async def comment(self, number):
        """Return the text of the one results comment."""
        (only,) = (each for each in await self.bot_comments(number) if "kernelgate reply" not in each.body)
        return only.body

    async def replies(self, number):
        return [each.body for each in await self.bot_comments(number) if "kernelgate reply" in each.body]

    async def labels(self, number):
        await self.settle()
        return await self.maintainer.labels(number)


def bot_settings(project, folder, **overrides):
    return Settings(
        **{
            "app_id": project.app.id,
            "private_key": project.app.pem,
            "webhook_secret": project.app.webhook_secret,
            "github_api": project.hub.api,
            "database_url": f"sqlite:///{folder}/bot.db",
            "cache_dir": folder / "mirrors",
            "host": "127.0.0.1",
            "port": 0,
            "writes_per_hour": 0,
            **overrides,
        }
    )


@contextlib.asynccontextmanager
async def open_bench(hub, folder, files=FILES, *, project=None, **settings):
    project = project or await create_project(hub, files)
    if "database_url" not in settings and not (folder / "bot.db").exists():
        await create_migrated(folder / "bot.db")
    async with contextlib.AsyncExitStack() as stack:
        bot = await stack.enter_async_context(running_bot(bot_settings(project, folder, **settings), Clock()))
        bench = Bench(project, bot, folder, stack)
        project.app.webhook_url = f"{bench.url}/webhook"
        await bench.settle()
        yield bench
