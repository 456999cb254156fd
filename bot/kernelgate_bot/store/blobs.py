"""The contents of files, by repository and digest, in a folder or an S3 bucket."""

import asyncio
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from kernelgate_bot.errors import Outage

if TYPE_CHECKING:
    from obstore.store import ObjectStore

_CHUNK_BYTES = 1024 * 1024


@contextmanager
def _as_outage() -> Iterator[None]:
    from obstore.exceptions import BaseError

    try:
        yield
    except BaseError as error:
        raise Outage(f"the file store failed: {str(error).splitlines()[0]}") from error


class Blobs:
    def __init__(self, location: str) -> None:
        """Use `s3://BUCKET/PREFIX`, with the usual `AWS_*` variables, or else a folder."""
        self._location = location

    @cached_property
    def _store(self) -> "ObjectStore":
        from obstore.store import LocalStore, S3Store

        if self._location.startswith("s3://"):
            # The default timeout is too short for a large build. Giving one hides the client's variables.
            allow_http = os.environ.get("AWS_ALLOW_HTTP", "").lower() == "true"
            return S3Store.from_url(
                self._location, client_options={"timeout": "3600s", "allow_http": allow_http}
            )
        return LocalStore(Path(self._location).absolute(), mkdir=True)

    async def put(self, repository_id: int, digest: str, file: Path) -> None:
        with _as_outage():
            await self._store.put_async(f"{repository_id}/{digest}", file)

    async def read(self, repository_id: int, digest: str) -> AsyncIterator[bytes]:
        """Yield a file's content. Raise FileNotFoundError if there is none."""
        with _as_outage():
            found = await self._store.get_async(f"{repository_id}/{digest}")
            async for chunk in found.stream(_CHUNK_BYTES):
                yield bytes(chunk)
                await asyncio.sleep(0)

    async def delete(self, repository_id: int, digest: str) -> None:
        with _as_outage(), suppress(FileNotFoundError):
            await self._store.delete_async(f"{repository_id}/{digest}")
