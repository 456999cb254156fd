"""The bot and runners as processes of their own, on the local GitHub."""

import asyncio
import contextlib
import os
import socket
import subprocess
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import aiohttp
import psutil

from benchmarks.timing import KERNELGATE
from kernelgate_bot.store import runners
from kernelgate_bot.store.database import open_database
from kernelgate_demo.localhub import Limits
from tests.support.github.hub import FullGitHub
from tests.support.hub import Project, eventually
from tests.support.repos import ROOT


def local_github(scratch: Path) -> FullGitHub:
    return FullGitHub(scratch / "hub", limits=Limits.off())


@contextlib.contextmanager
def started(words: Sequence[str | Path], env: Mapping[str, str], log: Path) -> Iterator[psutil.Popen]:
    with log.open("w") as output:
        process = psutil.Popen(
            words, cwd=ROOT, env={**os.environ, **env}, stdout=output, stderr=subprocess.STDOUT
        )
    try:
        yield process
    except Exception as error:
        error.add_note(f"{log.name} ends:\n{log.read_text()[-2000:]}")
        raise
    finally:
        if process.poll() is None:
            for each in (*process.children(recursive=True), process):
                with contextlib.suppress(psutil.NoSuchProcess):
                    each.kill()
        process.wait()


@dataclass(frozen=True)
class Server:
    process: psutil.Popen
    port: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def cpu_seconds(self) -> float:
        """With those of the git processes that it ran."""
        return sum(self.process.cpu_times()[:4])

    async def idle(self) -> None:
        async def resting() -> bool:
            before = self.cpu_seconds
            await asyncio.sleep(0.4)
            return self.cpu_seconds - before < 0.015 and not self.process.children()

        await eventually(resting, timeout=120)


@contextlib.asynccontextmanager
async def serving(
    words: Sequence[str | Path], env: Mapping[str, str], scratch: Path
) -> AsyncIterator[Server]:
    """For a program that listens on $PORT and has /healthz."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = {"PORT": str(port), "KERNELGATE_PUBLIC_URL": f"http://127.0.0.1:{port}"}
    with started(words, {**env, **address}, scratch / f"server-{port}.log") as process:
        server = Server(process, port)

        async def healthy() -> bool:
            assert process.poll() is None, "the server has exited"
            with contextlib.suppress(aiohttp.ClientError):
                async with aiohttp.request("GET", f"{server.url}/healthz") as reply:
                    return reply.ok
            return False

        await eventually(healthy)
        yield server


@contextlib.asynccontextmanager
async def serving_bot(
    project: Project, scratch: Path, database_url: str, *, paced: bool = True
) -> AsyncIterator[Server]:
    """Each replica needs a `scratch` of its own. Webhooks go to the last one started."""
    scratch.mkdir(parents=True, exist_ok=True)
    env = {
        **project.bot_environment(),
        "DATABASE_URL": database_url,
        "KERNELGATE_HOST": "127.0.0.1",
        "KERNELGATE_CACHE_DIR": str(scratch / "mirrors"),
        **({} if paced else {"KERNELGATE_WRITES_PER_HOUR": "0"}),
    }
    async with serving([KERNELGATE, "serve"], env, scratch) as bot:
        project.app.webhook_url = f"{bot.url}/webhook"
        yield bot


async def runner_tokens(project: Project, database_url: str, count: int) -> list[str]:
    async with open_database(database_url) as database, database.write() as tx:
        return [await runners.add(tx, f"runner-{n}", [project.repo.full_name]) for n in range(count)]


def verdicts(project: Project) -> dict[str, str | None]:
    """The conclusion of the App's newest check on each commit, read without loading the server."""
    checks = project.repo.check_runs.values()
    return {run.suite.commit.sha: run.conclusion for run in checks if run.suite.app is project.app}
