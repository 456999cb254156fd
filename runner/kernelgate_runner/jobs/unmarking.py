"""Removing a marker from a checkout, and restoring the file afterwards."""

import asyncio
import os
import stat
import time
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from kernelgate.disabled.markers.patch import apply_edits
from kernelgate.disabled.markers.scan import ScanSettings, scan_file
from kernelgate.errors import KernelgateError
from kernelgate.model.markers import Edit, Marker


class Unmarker:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._edited_at: dict[str, int] = {}

    def read(self, marker: Marker) -> bytes:
        with self._open(marker.path) as file:
            return _as_scanned(marker, file.read())

    def without(self, marker: Marker) -> AbstractAsyncContextManager[None]:
        return self.edited(marker, lambda _: marker.removal)

    @asynccontextmanager
    async def edited(self, marker: Marker, edits: Callable[[bytes], Iterable[Edit]]) -> AsyncIterator[None]:
        """Edit a marker's file for the block. Raise KernelgateError for a symlink or a special file."""
        # Python takes bytecode for fresh when the source has the same size and the same second.
        if marker.path.endswith(".py"):
            await asyncio.sleep(min(1.05, self._edited_at.get(marker.path, 0) + 1.05 - time.time()))
        with self._open(marker.path) as file:
            original = file.read()
            try:
                content = _as_scanned(marker, original)
                _rewrite(file, apply_edits(content, edits(content)))
                self._edited_at[marker.path] = int(time.time())
                yield
            finally:
                _rewrite(file, original)

    def _open(self, path: str) -> BinaryIO:
        *folders, name = PurePosixPath(path).parts
        if path.startswith("/") or ".." in folders:
            raise KernelgateError(f"{path} is outside the checkout")
        try:
            with ExitStack() as opened:
                folder = os.open(self._root, os.O_RDONLY)
                opened.callback(os.close, folder)
                for part in folders:
                    folder = os.open(part, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=folder)
                    opened.callback(os.close, folder)
                if not stat.S_ISREG(os.lstat(name, dir_fd=folder).st_mode):
                    raise KernelgateError(f"{path} is not a regular file")
                return os.fdopen(os.open(name, os.O_RDWR | os.O_NOFOLLOW, dir_fd=folder), "r+b")
        except OSError as error:
            raise KernelgateError(f"{path} cannot be edited: {error.strerror}") from None


def _as_scanned(marker: Marker, content: bytes) -> bytes:
    """Return the bytes that the marker's edits count, undoing any `eol=crlf` of the checkout."""
    unix = content.replace(b"\r\n", b"\n")
    found = scan_file(marker.path, unix, ScanSettings()) if unix != content else ()
    return unix if any(other.removal == marker.removal for other in found) else content


def _rewrite(file: BinaryIO, content: bytes) -> None:
    file.seek(0)
    file.write(content)
    file.truncate()
    file.flush()
