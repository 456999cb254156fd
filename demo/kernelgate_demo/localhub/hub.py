"""The local GitHub's server, and the actions that GitHub offers only in its web pages."""

import asyncio
import contextlib
import secrets
import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Self

import aiohttp
from aiohttp import web
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey

from kernelgate_demo.localhub import browser_flows, oidc, pages, smart_http
from kernelgate_demo.localhub.access import new_key, register_app
from kernelgate_demo.localhub.api import Api
from kernelgate_demo.localhub.calls import WORLD, World
from kernelgate_demo.localhub.changes import refs_moved, set_state
from kernelgate_demo.localhub.faults import Faults
from kernelgate_demo.localhub.person import Person
from kernelgate_demo.localhub.quota import Limits, Quota
from kernelgate_demo.localhub.refusals import found
from kernelgate_demo.localhub.routes.checks import announce_run, announce_suite
from kernelgate_demo.localhub.shapes import Shapes, identity, simple_commit
from kernelgate_demo.localhub.state import (
    Account,
    App,
    CheckRun,
    Installation,
    Issue,
    Json,
    MergeGroup,
    Repo,
    Role,
    State,
    Token,
    WorkflowRun,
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

    def __init__(self, folder: Path, *, limits: Limits | None = None, log_limit: int | None = 10_000) -> None:
        self.state = State(folder.resolve())
        self.faults = Faults()
        self.quota = Quota(limits or Limits())
        self._shapes = Shapes(self.state)
        self.webhooks = Webhooks(self._shapes, log_limit)
        self._world = World(self.state, self._shapes, self.webhooks, self.faults, self.quota)
        self._api = Api(self._world, log_limit)
        self.requests = self._api.log
        self._stack = contextlib.AsyncExitStack()

    async def __aenter__(self) -> Self:
        app = web.Application(client_max_size=2**31)
        app[WORLD] = self._world
        app.router.add_route("*", "/api/v3/{path:.*}", self._api.handle)
        app.router.add_post("/api/graphql", self._api.handle)
        for family in (oidc, browser_flows, smart_http, pages):
            app.add_routes(family.routes)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=5)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.state.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
        sender = asyncio.create_task(self.webhooks.run())
        self._stack.push_async_callback(asyncio.wait, [sender])
        self._stack.callback(sender.cancel)
        self._stack.push_async_callback(runner.cleanup)
        self._stack.callback(self.faults.clear)
        self.session = await self._stack.enter_async_context(aiohttp.ClientSession())
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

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
        return Person(self.session, self.url, repo.full_name, user.login, user.token, folder)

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

    def rename_repo(self, repo: Repo, name: str) -> None:
        changes = {"repository": {"name": {"from": repo.name}}}
        repo.name = name
        self.state.names[repo.full_name.lower()] = repo
        self.webhooks.emit(repo, "repository", "renamed", repo.owner, changes=changes)

    def install(self, app: App, repo: Repo) -> Installation:
        """Install the App on a repository, extending the owner's installation if there is one."""
        for installation in self.state.installations.values():
            if (installation.app, installation.account) == (app, repo.owner):
                installation.repos.append(repo)
                self._announce_added(installation, repo)
                return installation
        installation = Installation(app, repo.owner, [repo], dict(app.permissions))
        self.state.installations[installation.id] = installation
        self._announce(installation, "created")
        return installation

    def suspend(self, installation: Installation) -> None:
        installation.suspended = time.time()
        self._announce(installation, "suspend")

    def unsuspend(self, installation: Installation) -> None:
        installation.suspended = None
        self._announce(installation, "unsuspend")

    def uninstall(self, installation: Installation) -> None:
        del self.state.installations[installation.id]
        self._announce(installation, "deleted")

    def _announce(self, installation: Installation, action: str) -> None:
        repos = [_brief(repo) for repo in installation.repos]
        payload = {"installation": self._shapes.installation(installation), "repositories": repos}
        self.webhooks.emit_to(installation.app, "installation", action, installation.account, payload)

    def _announce_added(self, installation: Installation, repo: Repo) -> None:
        payload: Json = {
            "installation": self._shapes.installation(installation),
            "repository_selection": "selected",
            "repositories_added": [_brief(repo)],
            "repositories_removed": [],
            "requester": None,
        }
        self.webhooks.emit_to(installation.app, "installation_repositories", "added", repo.owner, payload)

    def expire_tokens(self) -> None:
        """Expire every token that an App was given. People's own stay valid."""
        for token in self.state.tokens.values():
            if token.installation or token.via:
                token.expires = 0

    def transfer_issue(self, repo: Repo, number: int, to: Repo) -> int:
        old = repo.issues[number]
        new = Issue(
            to, len(to.issues) + 1, old.user, old.title, old.body, old.state, old.state_reason, old.closed
        )
        new.comments = [replace(comment, issue=new) for comment in old.comments]
        to.issues[new.number] = old.moved_to = new
        changes = {"new_issue": self._shapes.issue(new), "new_repository": self._shapes.repo(to)}
        self.webhooks.emit_about(old, "transferred", repo.owner, changes=changes)
        return new.number

    def delete_issue(self, repo: Repo, number: int) -> None:
        issue = repo.issues[number]
        issue.deleted = True
        self.webhooks.emit_about(issue, "deleted", repo.owner)

    def mark_duplicate(self, repo: Repo, number: int, of_repo: Repo, of_number: int) -> None:
        set_state(self._world, repo.issues[number], "closed", repo.owner, "duplicate")
        repo.issues[number].duplicate_of = of_repo.issues[of_number]

    async def create_merge_group(self, repo: Repo, number: int) -> MergeGroup:
        pull = next(each for each in repo.pulls() if each.number == number)
        async with repo.git.lock:
            base = found(repo.git.branch(pull.base_ref))
            sha = await repo.git.merge(base, pull.head_sha, f"{pull.title} (#{number})", pull.user.login)
            ref = f"refs/heads/gh-readonly-queue/{pull.base_ref}/pr-{number}-{base}"
            await repo.git.run("update-ref", ref, sha)
            await refs_moved(self._world, repo, pull.user)
        group = MergeGroup(repo, found(await repo.git.commit(sha)), ref, base, f"refs/heads/{pull.base_ref}")
        self.webhooks.emit(repo, "merge_group", "checks_requested", pull.user, merge_group=_group(group))
        return group

    async def destroy_merge_group(self, group: MergeGroup, reason: str = "dequeued") -> None:
        repo = group.repo
        async with repo.git.lock:
            await repo.git.run("update-ref", "-d", group.head_ref)
            await refs_moved(self._world, repo, repo.owner)
        self.webhooks.emit(
            repo, "merge_group", "destroyed", repo.owner, merge_group=_group(group), reason=reason
        )

    def click_rerun(self, repo: Repo, run_id: int, user: Account, *, whole_suite: bool = False) -> None:
        run = _clickable(repo, run_id, user)
        if whole_suite:
            announce_suite(self._world, run.suite, "rerequested", user)
        else:
            announce_run(self._world, run, "rerequested", user)

    def click_action(self, repo: Repo, run_id: int, user: Account, label: str) -> None:
        """Click the button with this label or identifier."""
        run = _clickable(repo, run_id, user)
        action = next((action for action in run.actions if label in (action.label, action.identifier)), None)
        if action is None:
            raise ValueError(f"the check has no button {label!r}, only {run.actions}")
        announce_run(
            self._world, run, "requested_action", user, requested_action={"identifier": action.identifier}
        )

    async def dispatched(self) -> WorkflowRun:
        """Wait for the next dispatched run. The caller plays the runner: `start()`, then `complete()`."""
        return await self._world.dispatched.get()


def _clickable(repo: Repo, run_id: int, user: Account) -> CheckRun:
    run = repo.check_runs[run_id]
    if run.status != "completed" or repo.role(user) not in ("write", "maintain", "admin"):
        raise ValueError("GitHub shows a check's buttons only once it completes, to those with write access")
    return run


def _brief(repo: Repo) -> Json:
    return {**identity(repo), "name": repo.name, "full_name": repo.full_name, "private": repo.private}


def _group(group: MergeGroup) -> Json:
    return {
        "head_sha": group.head.sha,
        "head_ref": group.head_ref,
        "base_sha": group.base_sha,
        "base_ref": group.base_ref,
        "head_commit": simple_commit(group.head),
    }
