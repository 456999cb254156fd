"""The local GitHub for tests. Import the `hub` and `project` fixtures into a conftest.py."""

import asyncio
import contextlib
import functools
import inspect
import time
from dataclasses import dataclass

import pytest

from kernelgate_demo.localhub import App, Installation, Limits, Person, Repo
from kernelgate_demo.localhub.access import new_key
from tests.support.contracts import assert_contracts
from tests.support.github.hub import FullGitHub

app_key = functools.cache(new_key)


@contextlib.asynccontextmanager
async def checked_hub(folder, limits=None):
    """Run a local GitHub, by default without rate limits, then check its traffic against the schemas."""
    async with FullGitHub(folder, limits=limits or Limits.off(), log_limit=None) as hub:
        yield hub
    assert_contracts(hub)


@dataclass
class Project:
    """A repository with the App installed. The outsider has no role: call `fork()` before pushing."""

    hub: FullGitHub
    app: App
    repo: Repo
    installation: Installation
    maintainer: Person
    outsider: Person

    def account(self, login):
        return self.hub.state.accounts.get(login) or self.hub.create_user(login)

    def person(self, login, role=None):
        if role:
            self.hub.add_collaborator(self.repo, self.account(login), role)
        return self.hub.person(self.account(login), self.repo)

    def bot_environment(self):
        return {
            "KERNELGATE_APP_ID": str(self.app.id),
            "KERNELGATE_PRIVATE_KEY": self.app.pem,
            "KERNELGATE_WEBHOOK_SECRET": self.app.webhook_secret,
            "KERNELGATE_GITHUB_API": self.hub.api,
        }

    def app_writes(self):
        """Return the App's successful writes to repositories, in order."""
        return [
            it
            for it in self.hub.requests
            if it.kind == "installation" and it.method != "GET" and it.path != "/graphql" and it.status < 300
        ]


async def create_project(
    hub, files=None, *, name="acme/kernels", source=None, private=False, app=None, **app_options
):
    """Create a repository and install the App. No webhook is sent until `app.webhook_url` is set."""
    repo = await hub.create_repo(name, source=source, private=private)
    users = [hub.state.accounts.get(login) or hub.create_user(login) for login in ("maintainer", "outsider")]
    hub.add_collaborator(repo, users[0], "admin")
    maintainer, outsider = (hub.person(user, repo) for user in users)
    if files or not source:
        await maintainer.push(repo.default_branch, files or {"README.md": "Kernels\n"}, "First commit")
    app = app or hub.create_app(key=app_key(), **app_options)
    return Project(hub, app, repo, hub.install(app, repo), maintainer, outsider)


async def eventually(probe, timeout=120):
    """Poll a function, async or not, until it gives something true, and return that."""
    deadline, pause = time.monotonic() + timeout, 0.02
    while True:
        value = probe()
        if value := await value if inspect.isawaitable(value) else value:
            return value
        assert time.monotonic() < deadline, f"still {value!r} after {timeout} s"
        await asyncio.sleep(pause)
        pause = min(pause * 1.3, 0.25)  # A long wait should leave the CPU to what it waits for.


@pytest.fixture
async def hub(tmp_path):
    async with checked_hub(tmp_path / "hub") as running:
        yield running


@pytest.fixture
async def project(hub):
    return await create_project(hub)
