"""One request for a page, and what all requests share."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from aiohttp import web

from kernelgate_bot.services import Services
from kernelgate_bot.store import overview
from kernelgate_bot.store.rows import Repo
from kernelgate_bot.web.access import Access
from kernelgate_bot.web.cookies import Jar, Visitor
from kernelgate_bot.web.flakiness import Flaky
from kernelgate_bot.web.memo import Memo
from kernelgate_bot.web.rendering import HEADERS, TEMPLATES
from kernelgate_bot.web.snapshots import Snapshots

T = TypeVar("T")


class Hidden(Exception):
    """It does not exist, or the visitor may not know that it does."""


class Site:
    def __init__(self, services: Services) -> None:
        self.services = services
        self.database = services.database
        self.jar = Jar(services.settings)
        self.access = Access(services)
        self.snapshots = Snapshots(services.database)
        self.flakiest: Memo[dict[str, list[Flaky]]] = Memo(64, 60)
        self._threads = asyncio.Semaphore(2)

    @property
    def offers_sign_in(self) -> bool:
        return bool(self.services.settings.client_id and self.services.settings.client_secret)

    async def aside(self, work: Callable[[], T]) -> T:
        """Off the event loop, and leaving threads for the verdicts."""
        async with self._threads:
            return await asyncio.to_thread(work)


@dataclass(frozen=True)
class Visit:
    site: Site
    request: web.Request
    visitor: Visitor | None

    async def repository(self) -> Repo:
        """The only way from an address to a repository."""
        name = "{owner}/{name}".format_map(self.request.match_info)
        async with self.site.database.read() as tx:
            stored = await overview.repository_named(tx, name)
        if repo := await self.site.access.admit(self.visitor, name, stored):
            return repo
        raise Hidden

    async def render(self, template: str, status: int = 200, **values: object) -> web.Response:
        shared = {
            "login": self.visitor and self.visitor.login,
            "offers_sign_in": self.site.offers_sign_in,
            "here": self.request.rel_url,
        }
        text = await self.site.aside(
            lambda: TEMPLATES.get_template(f"{template}.html").render(shared | values)
        )
        return web.Response(text=text, status=status, content_type="text/html", headers=HEADERS)
