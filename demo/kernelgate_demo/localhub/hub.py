"""The local GitHub's server, with the set-up that GitHub offers only in its web pages."""

import asyncio
import contextlib
import secrets
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

import aiohttp
from aiohttp import web
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey

from kernelgate_demo.localhub import browser_flows, lfs, smart_http
from kernelgate_demo.localhub.access import Caller, new_key, register_app
from kernelgate_demo.localhub.api import API, ROUTES, Api
from kernelgate_demo.localhub.calls import WORLD, World
from kernelgate_demo.localhub.installing import install
from kernelgate_demo.localhub.pages import apps, code, threads
from kernelgate_demo.localhub.person import Person
from kernelgate_demo.localhub.quota import Limits, Quota
from kernelgate_demo.localhub.shapes import Shapes
from kernelgate_demo.localhub.state import (
    Account,
    App,
    Installation,
    Repo,
    Role,
    State,
    Token,
)
from kernelgate_demo.localhub.webhooks import Webhooks

PERMISSIONS = {
    "checks": "write",
    "pull_requests": "write",
    "issues": "write",
    "contents": "read",
    "merge_queues": "read",
}
EVENTS = ("push", "pull_request", "issues", "issue_comment", "merge_group")


class LocalGitHub:
    """A server with Enterprise Server's URL layout, on a free loopback port. Use it with `async with`."""

    world_type = World
    person_type: type[Person] = Person
    api_routes = ROUTES
    web_modules = (browser_flows, lfs, smart_http, apps, threads, code)

    def __init__(self, folder: Path, *, limits: Limits | None = None, log_limit: int | None = 10_000) -> None:
        self.state = State(folder.resolve())
        self.quota = Quota(limits or Limits())
        self._shapes = Shapes(self.state)
        self.webhooks = Webhooks(self._shapes, log_limit)
        self._world = self.world_type(self.state, self._shapes, self.webhooks, self.intercept, self.quota)
        self._api = Api(self._world, self.api_routes, log_limit)
        self.requests = self._api.log
        self._stack = contextlib.AsyncExitStack()

    async def __aenter__(self) -> Self:
        app = web.Application(client_max_size=2**31)
        app[WORLD], app[API] = self._world, self._api
        app.router.add_route("*", "/api/v3/{path:.*}", self._api.handle)
        app.router.add_post("/api/graphql", self._api.handle)
        for family in self.web_modules:
            app.add_routes(family.routes)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=5)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.state.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
        sender = asyncio.create_task(self.webhooks.run())
        self._stack.push_async_callback(asyncio.wait, [sender])
        self._stack.callback(sender.cancel)
        self._stack.push_async_callback(runner.cleanup)
        self.session = await self._stack.enter_async_context(aiohttp.ClientSession())
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    def intercept(
        self, caller: Caller, method: str, path: str
    ) -> contextlib.AbstractAsyncContextManager[None]:
        """Return a context in which a request is served. The tests' hub injects faults there."""
        return contextlib.nullcontext()

    @property
    def url(self) -> str:
        return self.state.url

    @property
    def api(self) -> str:
        return self.state.api

    def clone_url(self, repo: Repo) -> str:
        return f"{self._shapes.web(repo)}.git"

    def create_user(self, login: str) -> Account:
        if login.lower() in self.state.accounts:
            raise ValueError(f"{login} exists already")
        user = self.state.accounts[login.lower()] = Account(login, token=f"ghp_{secrets.token_hex(18)}")
        self.state.tokens[user.token] = Token(user)
        return user

    def person(self, user: Account, repo: Repo) -> Person:
        """Return a client that acts as this user on this repository."""
        folder = self.state.folder / "clones" / secrets.token_hex(8)
        return self.person_type(self.session, self.url, repo.full_name, user.login, user.token, folder)

    def create_app(
        self,
        slug: str = "kernelgate",
        *,
        webhook_url: str | None = None,
        permissions: Mapping[str, str] = PERMISSIONS,
        events: Iterable[str] = EVENTS,
        key: RSAPrivateKey | None = None,
    ) -> App:
        """Register an App. No event is sent or logged until it has a `webhook_url`."""
        return register_app(
            self.state, slug, "app-owner", key or new_key(), dict(permissions), events, webhook_url
        )

    async def create_repo(
        self, full_name: str, *, source: Path | None = None, private: bool = False, open_pushes: bool = False
    ) -> Repo:
        """Create an empty repository, or a copy of a repository's branches or of a folder's files."""
        owner, name = full_name.split("/")
        repo = await self.state.add_repo(
            self.state.owner(owner), name, source and source.resolve(), private=private
        )
        repo.open_pushes = open_pushes
        return repo

    def add_collaborator(self, repo: Repo, user: Account, role: Role = "write") -> None:
        repo.roles[user] = role

    def install(self, app: App, repo: Repo) -> Installation:
        return install(self._world, app, repo)
