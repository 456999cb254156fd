"""One request for a page, and what all requests share."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from aiohttp import web
from async_lru import alru_cache

from kernelgate_bot.services import Services
from kernelgate_bot.store import overview, sessions
from kernelgate_bot.store.rows import Repo
from kernelgate_bot.web.access import Access
from kernelgate_bot.web.cookies import Jar, Visitor
from kernelgate_bot.web.flakiness import Flaky, flakiest
from kernelgate_bot.web.rendering import HEADERS, TEMPLATES
from kernelgate_bot.web.snapshots import Snapshots

T = TypeVar("T")


class Hidden(Exception):
    """A page that does not exist, or that the visitor may not know of."""


class Site:
    def __init__(self, services: Services) -> None:
        self.services = services
        self.database = services.database
        self.jar = Jar(services.settings)
        self.access = Access(services)
        self.snapshots = Snapshots(services.database)
        self.flakiest = alru_cache(maxsize=64, ttl=60)(self._find_flakiest)
        self._threads = asyncio.Semaphore(2)

    @property
    def offers_sign_in(self) -> bool:
        return bool(self.services.settings.client_id and self.services.settings.client_secret)

    async def receive(self, request: web.Request) -> "Visit":
        """Find out who is asking. A cookie counts only while the store has its session."""
        if visitor := self.jar.read(request, Visitor):
            async with self.database.read() as tx:
                if await sessions.is_live(tx, visitor.session):
                    return Visit(self, request, visitor)
        return Visit(self, request, None, session_ended=self.jar.has(request, Visitor))

    async def aside(self, work: Callable[[], T]) -> T:
        """Run `work` in a thread, a few at a time, so that threads are left for the verdicts."""
        async with self._threads:
            return await asyncio.to_thread(work)

    async def _find_flakiest(self, repository_id: int) -> dict[str, list[Flaky]]:
        async with self.database.read() as tx:
            histories = await overview.history_texts(tx, repository_id)
        return await self.aside(lambda: flakiest(histories))


@dataclass(frozen=True)
class Visit:
    site: Site
    request: web.Request
    visitor: Visitor | None
    session_ended: bool = False
    """The browser was signed in, but its session has expired or was ended."""

    async def end_session(self) -> "Visit":
        """End the visitor's session for every copy of its cookie. Return the visit as it is without one."""
        if self.visitor:
            async with self.site.database.write() as tx:
                await sessions.end(tx, self.visitor.session)
        return Visit(self.site, self.request, None, session_ended=True)

    async def repository(self) -> Repo:
        """Return the repository in the URL if the visitor may see it. Every page must get it here."""
        name = "{owner}/{name}".format_map(self.request.match_info)
        async with self.site.database.read() as tx:
            stored = await overview.repository_named(tx, name)
        if repo := await self.site.access.admit(self.visitor, name, stored):
            return repo
        raise Hidden

    async def render(self, template: str, status: int = 200, **values: object) -> web.Response:
        shared = {
            "login": self.visitor and self.visitor.login,
            "session_ended": self.session_ended,
            "offers_sign_in": self.site.offers_sign_in,
            "now": self.site.services.now(),
            "here": self.request.rel_url,
        }
        text = await self.site.aside(
            lambda: TEMPLATES.get_template(f"{template}.html").render(shared | values)
        )
        return web.Response(text=text, status=status, content_type="text/html", headers=HEADERS)
