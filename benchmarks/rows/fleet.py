"""Many runners and pull requests beside a tenth of them.

The App is installed on a repository whose pull requests are open already. Once every job is queued, all the
runners ask for work at the same moment, which is when a job would most likely go out twice.
"""

import asyncio
import contextlib
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import aiohttp

from benchmarks.deployment import Server, local_github, runner_tokens, serving_bot, verdicts
from benchmarks.figures import Figure, Missing
from benchmarks.inputs.history import Commit, write_repository
from kernelgate.model.protocol import Ending
from tests.support.bench import CONFIG, SUITE, Wire, report_of
from tests.support.hub import Project, app_key, create_project, eventually
from tests.support.postgres import Postgres

_RUNNERS, _PULLS = 200, 1000
_TEST_FILES, _TESTS_IN_A_FILE = 50, 20
_HELLO_SECONDS = 45
_LONGEST_SECONDS = 900


class _Outcome(NamedTuple):
    seconds_per_job: float
    megabytes: float
    lost: int
    twice: int


async def _project(hub, scratch: Path, pulls: int) -> Project:
    tests = "".join(f"def test_{n}(): pass\n" for n in range(_TESTS_IN_A_FILE))
    files = {f"tests/test_{n}.py": f"# Part {n}\n{tests}" for n in range(_TEST_FILES)}
    changes = [
        Commit({f"tests/test_{n % _TEST_FILES}.py": f"# Change {n}\n{tests}"}, f"change-{n}")
        for n in range(pulls)
    ]
    source = write_repository(scratch / f"source-{pulls}", [Commit({**files, CONFIG: SUITE}), *changes])
    project = await create_project(hub, name=f"owner-{pulls}/kernels", source=source.path)
    hub.uninstall(project.installation)
    for change in changes:
        await project.maintainer.open_pull(change.branch, base="main")
    return project


async def _runner(wire: Wire, queued: asyncio.Event, leased: list[tuple[int, str]]) -> None:
    while not queued.is_set():
        assert (await wire.hello())[0] == 200
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(queued.wait(), _HELLO_SECONDS)
    while True:
        if lease := await wire.poll(25):
            leased.append((lease.job, lease.source.head))
            (path,) = lease.spec.selection.paths
            report = report_of({f"{path}::test_{n}": "passed" for n in range(_TESTS_IN_A_FILE)})
            assert await wire.send(lease) == 204
            assert await wire.send(lease, report, Ending.DONE) == 204


def _peak_megabytes(bot: Server) -> float:
    status = Path(f"/proc/{bot.process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


async def _work_through(project: Project, bots: Sequence[Server], tokens: Sequence[str]) -> _Outcome:
    heads = {pull.head_sha for pull in project.repo.pulls()}
    queued, leased = asyncio.Event(), []
    connector = aiohttp.TCPConnector(limit=len(tokens))
    async with aiohttp.ClientSession(connector=connector) as session, asyncio.TaskGroup() as group:
        wires = [Wire(session, bots[n % len(bots)].url, token) for n, token in enumerate(tokens)]
        runners = [group.create_task(_runner(wire, queued, leased)) for wire in wires]
        await bots[0].idle()
        start = time.perf_counter()
        installation = project.hub.install(project.app, project.repo)
        await eventually(lambda: verdicts(project).keys() == heads, _LONGEST_SECONDS)
        queued.set()
        await eventually(lambda: all(verdicts(project).values()), _LONGEST_SECONDS)
        seconds = time.perf_counter() - start
        for runner in runners:
            runner.cancel()
    project.app.webhook_url = None
    project.hub.uninstall(installation)
    passed = {head for _, head in leased if verdicts(project)[head] == "success"}
    twice = sum(count > 1 for count in Counter(head for _, head in leased).values())
    return _Outcome(seconds / len(heads), max(map(_peak_megabytes, bots)), len(heads - passed), twice)


async def _deploy(project: Project, folder: Path, database_url: str, replicas: int) -> _Outcome:
    """A new App each time, so that the same pull requests are new to it."""
    project = replace(project, app=project.hub.create_app(folder.name, key=app_key()))
    tokens = await runner_tokens(project, database_url, len(project.repo.issues) * _RUNNERS // _PULLS)
    async with contextlib.AsyncExitStack() as stack:
        bots = [
            await stack.enter_async_context(serving_bot(project, folder / str(n), database_url, paced=False))
            for n in range(replicas)
        ]
        return await _work_through(project, bots, tokens)


@contextlib.contextmanager
def _sqlite() -> Iterator[Callable[[Path], str]]:
    yield lambda folder: f"sqlite:///{folder}.db"


@contextlib.contextmanager
def _postgres() -> Iterator[Callable[[Path], str]]:
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not installed:
        raise Missing("PostgreSQL")
    with tempfile.TemporaryDirectory(prefix="kernelgate-pg-") as folder:
        server = Postgres(installed[-1].parent, Path(folder))
        try:
            server.start()
            yield lambda _: server.new_database()
        finally:
            server.stop()


def _figure(work: str, tenth: _Outcome, whole: _Outcome) -> Figure:
    ratio = whole.seconds_per_job / tenth.seconds_per_job
    lost, twice = whole.lost + tenth.lost, whole.twice + tenth.twice
    return Figure(
        work,
        f"{lost} lost, {twice} leased twice; {whole.seconds_per_job * 1000:.0f} ms a job "
        f"({ratio:.2f} times); {whole.megabytes:.0f} MB",
        f"{tenth.seconds_per_job * 1000:.0f} ms a job, {tenth.megabytes:.0f} MB: a tenth of the load",
        "none lost or leased twice; at most 1.5 times; under 300 MB",
        not (lost or twice) and ratio <= 1.5 and whole.megabytes < 300,
    )


async def measure(scratch: Path) -> list[Figure]:
    figures = []
    async with local_github(scratch) as hub:
        projects = [await _project(hub, scratch, pulls) for pulls in (_PULLS // 10, _PULLS)]
        for name, store, replicas in (("SQLite", _sqlite, 1), ("two PostgreSQL replicas", _postgres, 2)):
            work = f"{_RUNNERS} simulated runners, {_PULLS:,} open PRs, {name}"
            folders = [scratch / f"app-{replicas}-{n}" for n in range(len(projects))]
            try:
                with store() as new_database:
                    outcomes = [
                        await _deploy(project, folder, new_database(folder), replicas)
                        for project, folder in zip(projects, folders, strict=True)
                    ]
                figures.append(_figure(work, *outcomes))
            except Missing as missing:
                figures.append(missing.figure(work))
    return figures
