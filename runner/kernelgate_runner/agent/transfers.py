"""Sending a job's files to the bot and fetching them, each under the digest of its content."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import quote

import aiohttp

from kernelgate import limits
from kernelgate.errors import KernelgateError
from kernelgate.model import protocol
from kernelgate.model.files import FileKind
from kernelgate.model.protocol import Lease
from kernelgate_runner.agent.client import Client

_PAUSES = (1, 5, 15)
_TIMEOUT = aiohttp.ClientTimeout(sock_connect=30, sock_read=600)


class TransferError(KernelgateError):
    """A file could not be sent or fetched."""


def _digest(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


@dataclass(frozen=True)
class Transfers:
    client: Client
    lease: Lease

    async def upload(self, kind: FileKind, name: str, file: Path) -> None:
        if (size := file.stat().st_size) > kind.most_bytes:
            sizes = f"{size // limits.MIB:,} MiB, and the limit is {kind.most_bytes // limits.MIB:,}"
            raise TransferError(f"the {kind} has {sizes}")
        digest = await asyncio.to_thread(_digest, file)

        async def send() -> None:
            with file.open("rb") as content:
                async with self._request(
                    "PUT", digest, data=content, params={"kind": kind, "name": name}
                ) as answer:
                    await _check(answer)

        await _retrying(send)

    async def download(self, digest: str, file: Path) -> None:
        """Write the file, and raise TransferError unless it has this digest."""

        async def fetch() -> None:
            found, size = hashlib.sha256(), 0
            async with self._request("GET", digest) as answer:
                await _check(answer)
                with file.open("wb") as content:
                    async for chunk in answer.content.iter_chunked(limits.MIB):
                        if (size := size + len(chunk)) > max(kind.most_bytes for kind in FileKind):
                            break
                        found.update(chunk)
                        content.write(chunk)
            if found.hexdigest() != digest:
                raise TransferError("the file that arrived does not have its digest")

        await _retrying(fetch)

    def _request(
        self, method: str, digest: str, **options: Any
    ) -> AbstractAsyncContextManager[aiohttp.ClientResponse]:
        client = self.client
        url = f"{client.url}{protocol.PREFIX}/leases/{quote(self.lease.id, safe='')}/files/{digest}"
        headers = {"Authorization": f"Bearer {client.token}", protocol.VERSION_HEADER: str(protocol.VERSION)}
        return client.session.request(
            method, url, headers=headers, allow_redirects=False, timeout=_TIMEOUT, **options
        )


async def _check(answer: aiohttp.ClientResponse) -> None:
    if answer.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        raise aiohttp.ClientError(f"it answered {answer.status}")
    if answer.status >= HTTPStatus.MULTIPLE_CHOICES:
        text = (await answer.content.read(300)).decode(errors="replace")
        raise TransferError(f"the bot's address answered {answer.status}: {text}")


async def _retrying(attempt: Callable[[], Awaitable[None]]) -> None:
    for pause in (*_PAUSES, None):
        try:
            await attempt()
            return
        except (aiohttp.ClientError, TimeoutError) as error:
            if pause is None:
                raise TransferError(f"cannot reach the bot's files: {str(error) or 'no answer'}") from None
            await asyncio.sleep(pause)
