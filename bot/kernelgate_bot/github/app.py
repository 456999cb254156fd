"""The App's identity, and its tokens for each installation."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from http import HTTPStatus

import aiohttp
from cachetools import LRUCache, TLRUCache, TTLCache
from gidgethub import BadRequest
from gidgethub.apps import get_jwt

from kernelgate.model.record import Record
from kernelgate_bot.errors import InstallationGone
from kernelgate_bot.github.models import Installation, Repository
from kernelgate_bot.github.transport import NEW_TOKEN_PAUSE, Transport
from kernelgate_bot.settings import Settings, load_key
from kernelgate_bot.store.rows import Repo

_RENEW_EARLY_SECONDS = 300
_NEW_TOKEN_SECONDS = 5
"""GitHub may refuse a token for this long after making it. Another would be refused likewise."""
_GONE = (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND, HTTPStatus.UNPROCESSABLE_ENTITY)


class _Token(Record):
    token: str
    expires_at: datetime


class App:
    def __init__(
        self, session: aiohttp.ClientSession, settings: Settings, clock: Callable[[], float] = time.time
    ) -> None:
        self.id = settings.app_id
        self.api = Transport(session, settings, self._bearer)
        self.installations: LRUCache[int, Transport] = LRUCache(256)
        self._session = session
        self._settings = settings
        self._jwt: TTLCache[None, str] = TTLCache(1, ttl=300)
        self._tokens: TLRUCache[int, _Token] = TLRUCache(
            256, lambda _, token, now: token.expires_at.timestamp() - _RENEW_EARLY_SECONDS, timer=time.time
        )
        self._read_tokens: TTLCache[int, str] = TTLCache(256, ttl=300)
        self._new: TTLCache[str, None] = TTLCache(512, ttl=_NEW_TOKEN_SECONDS, timer=clock)
        self._minting: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._login: str | None = None

    async def _bearer(self, renew: bool) -> str:
        jwt = None if renew else self._jwt.get(None)
        if jwt is None:
            key = load_key(self._settings.private_key)
            jwt = self._jwt[None] = await asyncio.to_thread(get_jwt, app_id=str(self.id), private_key=key)
        return f"Bearer {jwt}"

    async def _mint(self, installation_id: int, **narrowed: object) -> _Token:
        try:
            minted = await self.api.post(f"/app/installations/{installation_id}/access_tokens", data=narrowed)
        except BadRequest as error:
            if error.status_code in _GONE:
                raise InstallationGone(f"installation {installation_id}: {error}") from error
            raise
        token = _Token.model_validate(minted)
        self._new[token.token] = None
        return token

    async def token(self, installation_id: int, renew: bool = False) -> str:
        async with self._minting[installation_id]:
            token = None if renew else self._tokens.get(installation_id)
            if token is None:
                self._read_tokens.clear()
                token = self._tokens[installation_id] = await self._mint(installation_id)
            return token.token

    async def read_token(self, repo: Repo, renew: bool = False) -> str:
        """Return a token that reads this repository's contents and nothing else, for most of an hour."""
        token = self._read_tokens.get(repo.id)
        if renew and token in self._new:
            await asyncio.sleep(NEW_TOKEN_PAUSE)
        elif renew:
            token = None
        if token is None:
            minted = await self._mint(
                repo.installation_id, repository_ids=[repo.id], permissions={"contents": "read"}
            )
            token = self._read_tokens[repo.id] = minted.token
        return token

    def installation(self, installation_id: int) -> Transport:
        async def credential(renew: bool) -> str:
            return f"Bearer {await self.token(installation_id, renew)}"

        def is_new() -> bool:
            token = self._tokens.get(installation_id)
            return token is not None and token.token in self._new

        if installation_id not in self.installations:
            self.installations[installation_id] = Transport(self._session, self._settings, credential, is_new)
        return self.installations[installation_id]

    async def login(self) -> str:
        """Return the login under which GitHub shows what the bot does."""
        self._login = self._login or f"{(await self.api.getitem('/app'))['slug']}[bot]"
        return self._login

    async def list_installations(self) -> list[Installation]:
        return [each async for each in self.api.each(Installation, "/app/installations")]

    async def list_repositories(self, installation_id: int) -> list[Repo]:
        listed = self.installation(installation_id).each(
            Repository, "/installation/repositories", "repositories"
        )
        return [each.row(installation_id) async for each in listed]
