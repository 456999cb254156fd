"""Decide who may see a repository. GitHub is asked, and its answers are kept briefly."""

import asyncio
from contextlib import suppress
from http import HTTPStatus

from async_lru import alru_cache
from gidgethub import BadRequest
from pydantic import AliasPath, Field

from kernelgate.model.record import Record
from kernelgate_bot.errors import InstallationGone
from kernelgate_bot.github.transport import Transport
from kernelgate_bot.services import Services
from kernelgate_bot.store.rows import Repo
from kernelgate_bot.web.cookies import Visitor

RECHECK_SECONDS = 15.0
_ASKED_AT_ONCE = 6
"""The most look-ups at once, which leaves most connections to GitHub for checks and comments."""


class TokenRefused(Exception):
    """GitHub no longer takes the visitor's token: it has expired, or was revoked."""


class _Seen(Record):
    id: int
    private: bool
    can_push: bool = Field(False, validation_alias=AliasPath("permissions", "push"))


def api_as(services: Services, token: str) -> Transport:
    async def credential(renew: bool) -> str:
        return f"Bearer {token}"

    return Transport(services.session, services.settings, credential)


class Access:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._look_up = alru_cache(maxsize=10_000, ttl=RECHECK_SECONDS)(self._ask)
        self._asking = asyncio.Semaphore(_ASKED_AT_ONCE)

    async def _ask(self, asker: Visitor | int, full_name: str) -> _Seen | None:
        """Return the repository as GitHub shows it to a visitor, or to the installation with this id."""
        found = await self._get(asker, f"/repos/{full_name}")
        return _Seen.model_validate(found) if found else None

    async def _get(self, asker: Visitor | int, path: str) -> object:
        services = self._services
        api = services.app.installation(asker) if isinstance(asker, int) else api_as(services, asker.token)
        async with self._asking:
            try:
                with suppress(InstallationGone):
                    return await api.getitem(path)
            except BadRequest as refusal:
                if isinstance(asker, Visitor) and refusal.status_code == HTTPStatus.UNAUTHORIZED:
                    raise TokenRefused from None
        return None

    async def check_token(self, visitor: Visitor) -> None:
        """Raise TokenRefused if GitHub refuses the visitor's token."""
        await self._get(visitor, "/user")

    async def _seen_by(self, visitor: Visitor | None, full_name: str) -> _Seen | None:
        return await self._look_up(visitor, full_name.lower()) if visitor else None

    async def _is_public(self, repo: Repo) -> bool:
        """Ask GitHub whether it is public. The event that it went private may be late or lost."""
        seen = None if repo.private else await self._look_up(repo.installation_id, repo.full_name)
        return seen is not None and seen.id == repo.id and not seen.private

    async def admit(self, visitor: Visitor | None, full_name: str, stored: Repo | None) -> Repo | None:
        if stored and await self._is_public(stored):
            return stored
        # Asked for unknown names too, so that neither the delay nor an outage tells them from private ones.
        seen = await self._seen_by(visitor, full_name)
        if stored and seen and seen.id == stored.id:
            return stored.model_copy(update={"private": seen.private})
        return None

    async def is_insider(self, visitor: Visitor | None, repo: Repo) -> bool:
        """Return whether the visitor can read a private repository, or write to a public one."""
        seen = await self._seen_by(visitor, repo.full_name)
        return seen is not None and seen.id == repo.id and (seen.private or seen.can_push)
