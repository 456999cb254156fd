"""A gidgethub client that handles GitHub's rate limits and outages."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from http import HTTPStatus
from typing import Any, TypeVar

import aiohttp
from cachetools import LRUCache
from gidgethub.abc import GitHubAPI
from pydantic import BaseModel

from kernelgate_bot.errors import Later, Outage
from kernelgate_bot.settings import Settings

M = TypeVar("M", bound=BaseModel)
Credential = Callable[[bool], Awaitable[str]]
"""Gives the Authorization header; a new one when told that the last was refused."""

Headers = Mapping[str, str]
Response = tuple[int, Headers, bytes]

NEW_TOKEN_PAUSE = 0.5
_VERSION = "2022-11-28"
_CACHED_RESPONSES = 1000
_FULL_PAGE = 100
# Secondary limit: 900 points a minute. Paced writes take 300, which leaves 600 reads.
_READ_INTERVAL = 0.125
_READ_BURST = 100


def limited_until(response: Response, now: float) -> float | None:
    """Return when to try again, if the response is a rate limit and not a plain refusal."""
    status, headers, body = response
    if status not in (HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS):
        return None
    if headers.get("retry-after", "").isdecimal():
        return now + int(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and "x-ratelimit-reset" in headers:
        return max(now + 1, float(headers["x-ratelimit-reset"]))
    return now + 60 if status == HTTPStatus.TOO_MANY_REQUESTS or b"rate limit" in body.lower() else None


class _Responses(LRUCache[str, tuple[str | None, str | None, Any, str | None]]):
    def __setitem__(self, url: str, response: tuple[str | None, str | None, Any, str | None]) -> None:
        """Cache a response, unless it is a full last page, whose ETag survives a further page."""
        _, _, data, next_page = response
        if next_page or not (isinstance(data, list) and len(data) >= _FULL_PAGE):
            super().__setitem__(url, response)


class Transport(GitHubAPI):
    """A GitHub client for one identity. It cannot be shared: gidgethub keys its cache by URL alone."""

    def __init__(
        self,
        session: aiohttp.ClientSession,
        settings: Settings,
        credential: Credential,
        is_new: Callable[[], bool] = lambda: False,
    ) -> None:
        super().__init__("kernelgate", base_url=settings.github_api, cache=_Responses(_CACHED_RESPONSES))
        self._session = session
        self._credential = credential
        self._is_new = is_new
        self._paced = settings.writes_per_hour > 0
        self._paused_until = 0.0
        self._reads_booked_until = 0.0
        self.quota: int | None = None

    async def each(self, model: type[M], path: str, key: str | None = None) -> AsyncIterator[M]:
        """Yield the items of a paged list. `key` names the list where it comes inside an object."""
        async for item in self.getiter(f"{path}{'&' if '?' in path else '?'}per_page=100", iterable_key=key):
            yield model.model_validate(item)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def _request(self, method: str, url: str, headers: Headers, body: bytes = b"") -> Response:
        now = time.time()
        if now < self._paused_until:
            raise Later(self._paused_until)
        if self._paced and method == "GET":
            self._reads_booked_until = max(now, self._reads_booked_until) + _READ_INTERVAL
            await asyncio.sleep(self._reads_booked_until - now - _READ_BURST * _READ_INTERVAL)
        response = await self._authorized(method, url, headers, body)
        if until := limited_until(response, time.time()):
            self._paused_until = until
            raise Later(until)
        if response[0] >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise Outage(f"GitHub answered {response[0]} to {method} {url}")
        return response

    async def _authorized(self, method: str, url: str, headers: Headers, body: bytes) -> Response:
        """Send a request. A refused credential is tried again while it is new, and otherwise renewed once."""
        renew = renewed = False
        while True:
            response = await self._send(method, url, headers, body, renew)
            if response[0] != HTTPStatus.UNAUTHORIZED or (renewed and not self._is_new()):
                return response
            renew = not self._is_new()
            renewed |= renew
            if not renew:
                await asyncio.sleep(NEW_TOKEN_PAUSE)

    async def _send(self, method: str, url: str, given: Headers, body: bytes, renew: bool) -> Response:
        headers = {**given, "authorization": await self._credential(renew), "x-github-api-version": _VERSION}
        follow = method == "GET"  # A redirected POST would turn into a GET that succeeds.
        try:
            async with self._session.request(
                method, url, headers=headers, data=body, allow_redirects=follow
            ) as response:
                if response.headers.get("x-ratelimit-resource", "core") == "core":
                    remaining = response.headers.get("x-ratelimit-remaining")
                    self.quota = int(remaining) if remaining else self.quota
                return response.status, response.headers, await response.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Outage(f"no answer to {method} {url}: {type(error).__name__}") from error
