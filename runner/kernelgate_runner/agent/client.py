"""The runner's side of the protocol."""

import asyncio
import json
import logging
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import TypeVar
from urllib.parse import quote, urlsplit

import aiohttp
from pydantic import BaseModel, ValidationError

from kernelgate.errors import KernelgateError
from kernelgate.model import protocol
from kernelgate.model.protocol import (
    ActionsClaim,
    ActionsGrant,
    Hello,
    Lease,
    LeaseRequest,
    SubmoduleToken,
    TokenRequest,
    Welcome,
)
from kernelgate.outbound import open_session
from kernelgate_runner.redaction import redact

_ANSWER_SECONDS = 30
_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 5
_WORTH_RETRYING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
_ADVICE: dict[int | None, str] = {
    HTTPStatus.UNAUTHORIZED: "the bot refused this runner's token",
    HTTPStatus.UPGRADE_REQUIRED: f"the bot does not speak this runner's protocol, version {protocol.VERSION}",
}
_log = logging.getLogger(__name__)
_M = TypeVar("_M", bound=BaseModel)


class BotError(KernelgateError):
    """The bot refused a request, or could not be reached in time."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(redact(message))
        self.status = status

    @property
    def ends_runner(self) -> bool:
        """Return whether every other request would be refused too."""
        return self.status in _ADVICE


class ForeignRefusalError(BotError):
    """A refusal that lacks the bot's JSON, and so comes from something else, such as a proxy."""


class UnreadableAnswerError(BotError):
    """An answer that cannot be parsed: the bot is newer than this runner, or is not the bot."""


def bot_url(url: str | None) -> str:
    if not url:
        raise KernelgateError(
            "give the bot's address: --url, KERNELGATE_URL, or `url` in the runner's config"
        )
    url = url.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        valid = (
            parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.username
        )
    except ValueError:
        valid = False
    if not valid:
        raise KernelgateError("the bot's address must look like https://HOST or http://HOST:PORT")
    return url


@dataclass(frozen=True)
class Client:
    session: aiohttp.ClientSession
    url: str
    token: str = field(repr=False)
    retry_seconds: float
    """How long to keep trying while the bot is away."""

    async def hello(self, hello: Hello) -> Welcome:
        body = await self._post("/hello", redact(hello.model_dump_json()), self.retry_seconds)
        return self._parse(Welcome, body)

    async def lease(self, request: LeaseRequest) -> Lease | None:
        body = await self._post(
            "/leases", redact(request.model_dump_json()), self.retry_seconds, request.wait_seconds
        )
        return self._parse(Lease, body) if body else None

    async def update(self, lease: Lease, update: str, retry_seconds: float) -> None:
        await self._post(f"/leases/{quote(lease.id, safe='')}/updates", update, retry_seconds)

    async def clone_token(self, lease: Lease, submodule: str | None = None) -> SubmoduleToken:
        asked = TokenRequest(submodule=submodule).model_dump_json(exclude_none=True)
        body = await self._post(f"/leases/{quote(lease.id, safe='')}/token", asked, _ANSWER_SECONDS)
        return self._parse(SubmoduleToken, body)

    async def claim(self, job: int) -> ActionsGrant:
        body = await self._post("/actions/token", ActionsClaim(job=job).model_dump_json(), self.retry_seconds)
        return self._parse(ActionsGrant, body)

    async def _post(self, route: str, body: str, retry_seconds: float, wait: float = 0) -> bytes:
        headers = {
            "Authorization": f"Bearer {self.token}",
            "Content-Type": "application/json",
            protocol.VERSION_HEADER: str(protocol.VERSION),
        }
        give_up, pause = time.monotonic() + retry_seconds, _FIRST_PAUSE
        while True:
            try:
                async with self.session.post(
                    self.url + protocol.PREFIX + route,
                    data=body.encode(),
                    headers=headers,
                    allow_redirects=False,
                    timeout=aiohttp.ClientTimeout(total=wait + _ANSWER_SECONDS),
                ) as response:
                    answer, status = await response.read(), response.status
            except (aiohttp.ClientError, TimeoutError) as error:
                trouble = str(error) or "no answer"
            else:
                if status < HTTPStatus.MULTIPLE_CHOICES:
                    return answer
                if status < HTTPStatus.INTERNAL_SERVER_ERROR and status not in _WORTH_RETRYING:
                    raise self._refusal(status, answer)
                trouble = f"it answered {status}"
            if time.monotonic() + pause > give_up:
                raise BotError(f"cannot reach the bot at {self.url}: {trouble}")
            if pause == _FIRST_PAUSE:
                _log.warning("cannot reach the bot at %s: %s; still trying", self.url, redact(trouble))
            await asyncio.sleep(pause)
            pause = min(pause * 2, _LONGEST_PAUSE)

    def _refusal(self, status: int, answer: bytes) -> BotError:
        try:
            reason = str(json.loads(answer)["error"])
        except (ValueError, KeyError, TypeError):
            return ForeignRefusalError(
                f"{self.url} answered {status}, and not as the bot would; check the address", status
            )
        advice = _ADVICE.get(status, f"the bot answered {status}")
        return BotError(f"{advice}: {reason}", status)

    def _parse(self, model: type[_M], body: bytes) -> _M:
        try:
            return model.model_validate_json(body)
        except ValidationError as error:
            first = error.errors()[0]  # The whole error quotes its input, and a lease holds a token.
            where = ".".join(map(str, (model.__name__, *first["loc"])))
            raise UnreadableAnswerError(
                f"cannot read the answer of {self.url} ({where}: {first['msg']}); "
                "check the address, and that this runner is as new as the bot"
            ) from None


@asynccontextmanager
async def connect(url: str | None, token: str, retry_seconds: float = math.inf) -> AsyncIterator[Client]:
    address = bot_url(url)
    async with open_session() as session:
        yield Client(session, address, token, retry_seconds)


async def actions_identity(request_url: str, request_token: str, audience: str) -> str:
    """Fetch the OIDC token that identifies a GitHub Actions job."""
    try:
        async with (
            open_session() as session,
            session.get(
                request_url,
                params={"audience": audience},
                headers={"Authorization": f"Bearer {request_token}"},
                timeout=aiohttp.ClientTimeout(total=_ANSWER_SECONDS),
                raise_for_status=True,
            ) as response,
        ):
            return str(json.loads(await response.read())["value"])
    except (aiohttp.ClientError, TimeoutError, ValueError, KeyError) as error:
        raise KernelgateError(f"GitHub Actions gave no OIDC token: {type(error).__name__}: {error}") from None
