"""Signed webhooks, sent one at a time in the background, and their log."""

import asyncio
import hmac
import ipaddress
import json
import time
import uuid
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import aiohttp

from kernelgate_demo.localhub.access import grants
from kernelgate_demo.localhub.shapes import Shapes, identity
from kernelgate_demo.localhub.state import (
    Account,
    App,
    Installation,
    Issue,
    Json,
    Permissions,
    Pull,
    Record,
    Repo,
)

_NEEDS = {
    "push": "contents",
    "pull_request": "pull_requests",
    "issues": "issues",
    "issue_comment": "issues",
    "check_run": "checks",
    "check_suite": "checks",
    "merge_group": "merge_queues",
    "repository": "metadata",
}


@dataclass(eq=False)
class Delivery(Record):
    """One attempt to deliver an event. Attempts at the same event share a guid."""

    app: App = field(repr=False)
    event: str
    action: str | None
    payload: Json = field(repr=False)
    guid: str = field(default_factory=lambda: str(uuid.uuid4()))
    redelivery: bool = False
    status: str = "pending"
    status_code: int = 0
    duration: float = 0

    @property
    def name(self) -> str:
        return f"{self.event}.{self.action}" if self.action else self.event


@dataclass
class _Drop:
    name: str
    count: float
    logged: bool


def _subscribed(installation: Installation, event: str) -> bool:
    held = installation.permissions
    automatic = event.startswith("check_") and grants(held, "checks", "write")
    return automatic or (event in installation.app.events and grants(held, _NEEDS[event], "read"))


def unpermitted(permissions: Permissions, events: list[str]) -> list[str]:
    """Return the events to which an App with these permissions cannot subscribe."""
    return [event for event in events if not grants(permissions, _NEEDS.get(event, ""), "read")]


def on_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Webhooks:
    def __init__(self, shapes: Shapes, log_limit: int | None) -> None:
        self.log: deque[Delivery] = deque(maxlen=log_limit)
        self.held: list[Delivery] = []
        self._shapes = shapes
        self._holding = False
        self._drops: list[_Drop] = []
        self._queue: asyncio.Queue[Delivery] = asyncio.Queue()

    def drop(self, name: str = "", *, count: float = 1, logged: bool = True) -> None:
        """Lose the next events (`push`, `issues.closed`; default any). Unlogged, none can be redelivered."""
        self._drops.append(_Drop(name, count, logged))

    def stop_dropping(self) -> None:
        self._drops.clear()

    def hold(self) -> None:
        self._holding = True

    def release(self, reorder: Callable[[list[Delivery]], object] = lambda held: None) -> None:
        """Send what was held, after `reorder` (`list.reverse`, `random.shuffle`) has changed it in place."""
        held, self.held, self._holding = self.held, [], False
        reorder(held)
        for delivery in held:
            self._send(delivery)

    def repeat(self, delivery: Delivery) -> None:
        self._send(
            Delivery(delivery.app, delivery.event, delivery.action, delivery.payload, delivery.guid, True)
        )

    async def delivered(self) -> None:
        """Wait until everything that is not held has been attempted."""
        await self._queue.join()

    def emit(
        self,
        repo: Repo,
        event: str,
        action: str | None,
        sender: Account,
        only: App | None = None,
        **payload: object,
    ) -> None:
        for each in self._shapes.state.installed_on(repo):
            if _subscribed(each, event) and not each.suspended and only in (None, each.app):
                context = {"repository": self._shapes.repo(repo), "installation": identity(each)}
                self.emit_to(each.app, event, action, sender, {**payload, **context})

    def emit_about(self, issue: Issue, action: str, sender: Account, **payload: object) -> None:
        if isinstance(issue, Pull):
            payload |= {"number": issue.number, "pull_request": self._shapes.pull(issue)}
            self.emit(issue.repo, "pull_request", action, sender, None, **payload)
        else:
            self.emit(issue.repo, "issues", action, sender, None, issue=self._shapes.issue(issue), **payload)

    def emit_to(self, app: App, event: str, action: str | None, sender: Account, payload: Json) -> None:
        if app.webhook_url:
            payload = {
                **({"action": action} if action else {}),
                **payload,
                "sender": self._shapes.user(sender),
            }
            self._send(Delivery(app, event, action, payload))

    def _send(self, delivery: Delivery) -> None:
        names = ("", delivery.event, delivery.name)
        if drop := next((drop for drop in self._drops if drop.count > 0 and drop.name in names), None):
            drop.count -= 1
            delivery.status, delivery.status_code = "failed to connect to host", 502
            if drop.logged:
                self.log.append(delivery)
        elif self._holding:
            self.held.append(delivery)
        else:
            self._queue.put_nowait(delivery)

    async def run(self) -> None:
        connector = aiohttp.TCPConnector(force_close=True)
        async with aiohttp.ClientSession(connector=connector, timeout=aiohttp.ClientTimeout(10)) as session:
            while True:
                delivery = await self._queue.get()
                delivery.touch()
                delivery.status, delivery.status_code = await _post(session, delivery)
                delivery.duration = time.time() - delivery.updated
                self.log.append(delivery)
                self._queue.task_done()


async def _post(session: aiohttp.ClientSession, delivery: Delivery) -> tuple[str, int]:
    app, body = delivery.app, json.dumps(delivery.payload).encode()
    if not app.webhook_url or not on_loopback(app.webhook_url):
        return "the local GitHub delivers to loopback only", 502
    headers = {
        "Content-Type": "application/json",
        "X-GitHub-Event": delivery.event,
        "X-GitHub-Delivery": delivery.guid,
        "X-Hub-Signature-256": "sha256=" + hmac.new(app.webhook_secret.encode(), body, "sha256").hexdigest(),
    }
    try:
        async with session.post(app.webhook_url, data=body, headers=headers, allow_redirects=False) as reply:
            return "OK" if reply.status < 300 else f"Invalid HTTP Response: {reply.status}", reply.status
    except TimeoutError:
        return "timed out", 0
    except aiohttp.ClientError:
        return "failed to connect to host", 502
