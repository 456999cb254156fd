"""Start the local GitHub, the bot and a runner, all on loopback and in a temporary folder."""

import asyncio
import socket
import tempfile
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from kernelgate_bot.github.repository import CHECK_NAME
from kernelgate_bot.server import running_bot
from kernelgate_bot.settings import Settings
from kernelgate_bot.store import runners
from kernelgate_demo.localhub import LocalGitHub, Person, Repo
from kernelgate_demo.localhub.hub import PERMISSIONS
from kernelgate_runner.agent.loop import run_agent
from kernelgate_runner.devices.base import LocalDevice
from kernelgate_runner.processes.racing import running
from kernelgate_runner.settings import RunnerSettings

REPOSITORY = "acme/kernels"


@dataclass(frozen=True)
class Stage:
    hub: LocalGitHub
    repo: Repo
    bot_url: str
    maintainer: Person
    outsider: Person
    runner: asyncio.Task[None]


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@asynccontextmanager
async def open_stage(
    source: Path | Mapping[str, str],
    devices: Sequence[LocalDevice],
    *,
    paced: bool,
    issues: Sequence[str] = (),
    runner_settings: RunnerSettings | None = None,
) -> AsyncIterator[Stage]:
    """Start everything on a copy of `source`, a folder or files. `issues` are opened before the App."""
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="kernelgate-demo-")))
        hub = await stack.enter_async_context(LocalGitHub(folder / "github"))
        repo = await hub.create_repo(
            REPOSITORY, source=source if isinstance(source, Path) else None, open_pushes=True
        )
        repo.required_check = CHECK_NAME
        accounts = hub.create_user("maintainer"), hub.create_user("outsider")
        hub.add_collaborator(repo, accounts[0], "admin")
        maintainer, outsider = (hub.person(account, repo) for account in accounts)
        if not isinstance(source, Path):
            await maintainer.push(repo.default_branch, source, "Add the kernels and their tests")

        for title in issues:
            await maintainer.open_issue(title)
        app = hub.create_app(permissions=PERMISSIONS | {"contents": "write"})
        hub.install(app, repo)
        port = _free_port()
        url = f"http://127.0.0.1:{port}"
        settings = Settings(
            app_id=app.id,
            private_key=app.pem,
            webhook_secret=app.webhook_secret,
            client_id=app.client_id,
            client_secret=app.client_secret,
            github_api=hub.api,
            public_url=url,
            host="127.0.0.1",
            port=port,
            database_url=f"sqlite:///{folder / 'bot.db'}",
            cache_dir=folder / "mirrors",
        )
        bot = await stack.enter_async_context(
            running_bot(settings if paced else settings.model_copy(update={"writes_per_hour": 0}))
        )
        app.webhook_url = f"{url}/webhook"
        async with bot.services.database.write() as tx:
            token = await runners.add(tx, "this-machine", [REPOSITORY])
        given = runner_settings or RunnerSettings()
        work_dir = given.work_dir if "work_dir" in given.model_fields_set else folder / "runner"
        agent = run_agent(given.model_copy(update={"url": url, "work_dir": work_dir}), token, devices=devices)
        runner = await stack.enter_async_context(running(agent))
        while not runner.done():  # Else the first comment would say that no runner is online.
            async with bot.services.database.read() as tx:
                if await runners.devices_for(tx, repo.id):
                    break
            await asyncio.sleep(0.05)
        else:
            runner.result()
        yield Stage(hub, repo, url, maintainer, outsider, runner)
