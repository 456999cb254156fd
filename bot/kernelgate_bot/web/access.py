"""Who may see a repository. GitHub decides, and its answers are kept only briefly."""

import asyncio
from contextlib import suppress

from gidgethub import BadRequest

from kernelgate.model.record import Record
from kernelgate_bot.errors import InstallationGone
from kernelgate_bot.github.transport import Transport
from kernelgate_bot.services import Services
from kernelgate_bot.store.rows import Repo
from kernelgate_bot.web.cookies import Visitor
from kernelgate_bot.web.memo import Memo

RECHECK_SECONDS = 15.0
_ASKED_AT_ONCE = 6
"""Leaves most of the connections to GitHub for checks and comments."""


class _Permissions(Record):
    push: bool = False


class _Seen(Record):
    id: int
    private: bool
    permissions: _Permissions = _Permissions()


def api_as(services: Services, token: str) -> Transport:
    async def credential(renew: bool) -> str:
        return f"Bearer {token}"

    return Transport(services.session, services.settings, credential)


class Access:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._answers: Memo[_Seen | None] = Memo(10_000, RECHECK_SECONDS)
        self._asking = asyncio.Semaphore(_ASKED_AT_ONCE)

    async def _ask(self, api: Transport, full_name: str) -> _Seen | None:
        async with self._asking:
            with suppress(BadRequest, InstallationGone):
                return _Seen.model_validate(await api.getitem(f"/repos/{full_name}"))
        return None

    async def _seen_by(self, visitor: Visitor | None, full_name: str) -> _Seen | None:
        if visitor is None:
            return None
        return await self._answers.get(
            (visitor.token, full_name.lower()),
            lambda: self._ask(api_as(self._services, visitor.token), full_name),
        )

    async def _is_public(self, repo: Repo) -> bool:
        """The event that says a repository went private may be late, or lost."""
        if repo.private:
            return False
        api = self._services.app.installation(repo.installation_id)
        seen = await self._answers.get(repo.id, lambda: self._ask(api, repo.full_name))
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
        """Everyone can read a public repository, so there it takes write access."""
        seen = await self._seen_by(visitor, repo.full_name)
        return seen is not None and seen.id == repo.id and (seen.private or seen.permissions.push)
