"""Replacing a checkout's Git LFS pointers with their files.

git-lfs downloads into a bare repository that holds the wanted pointers and nothing else. So it never sees
the project's `.lfsconfig`, and asks only the server that it is given.
"""

import asyncio
import hashlib
import os
import re
import shutil
import time
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from kernelgate.errors import GitError
from kernelgate.git.submodules import config_file, url_on
from kernelgate_runner.environments.checkout import Mirror, init_repository, offline
from kernelgate_runner.environments.workdir import locked, remove_tree

MOST_GIB = 50
_POINTER_BYTES = 1024
_POINTER = re.compile(rb"\s*version \S+\r?\noid sha256:([0-9a-f]{64})\r?\nsize (\d+)\s*")
_UNUSED_SECONDS = 14 * 24 * 3600
_REF = "refs/wanted"


class Pointer(NamedTuple):
    oid: str
    size: int

    def stored_in(self, store: Path) -> Path:
        return store / "lfs/objects" / self.oid[:2] / self.oid[2:4] / self.oid


async def check_out_lfs_files(mirror: Mirror, root: Path, hosts: Sequence[str]) -> None:
    """Fetch every LFS file of the checkout at `root`, from one of `hosts`, or raise GitError."""
    pointers = await asyncio.to_thread(_pointers, root)
    if not pointers:
        return
    if sum(pointer.size for pointer in pointers.values()) > MOST_GIB * 2**30:
        raise GitError(f"a commit may have {MOST_GIB} GiB of Git LFS files")
    if not shutil.which("git-lfs"):
        raise GitError(f"{next(iter(pointers))} is kept in Git LFS; install git-lfs on the runner")
    store = replace(mirror, url=await asyncio.to_thread(_server, mirror.url, root, hosts))
    async with locked(store.path.with_suffix(".lock")):
        missing = await asyncio.to_thread(_place, pointers, store.path, root)
        if missing:
            try:
                await _download(store, set(missing.values()))
            except GitError as error:
                raise GitError(f"cannot fetch the Git LFS files, such as {min(missing)}: {error}") from None
            if missing := await asyncio.to_thread(_place, missing, store.path, root):
                raise GitError(f"{store.url} did not give the Git LFS file {min(missing)}")
            await asyncio.to_thread(_discard_unused, store.path)
    # Else git, which has no LFS filter in a job, would call these files modified.
    paths = b"\0".join(map(os.fsencode, pointers))
    await offline(root).run_async("update-index", "--assume-unchanged", "-z", "--stdin", stdin=paths)


def _pointers(root: Path) -> dict[str, Pointer]:
    pointers = {}
    for path in os.fsdecode(offline(root).run("ls-files", "-z", ":(attr:filter=lfs)")).split("\0"):
        file = root / path
        if file.is_symlink() or not file.is_file() or file.stat().st_size >= _POINTER_BYTES:
            continue
        content = file.read_bytes()
        if found := _POINTER.fullmatch(content):
            pointers[path] = Pointer(found[1].decode(), int(found[2]))
        elif content.startswith(b"version https://git-lfs"):
            raise GitError(f"the Git LFS pointer {path} is damaged, or needs an extension")
    return pointers


def _server(url: str, root: Path, hosts: Sequence[str]) -> str:
    """Return the LFS server that `.lfsconfig` names, or else the repository's own."""
    config = config_file(offline(root), "HEAD", ".lfsconfig") if os.path.lexists(root / ".lfsconfig") else {}
    written = config.get("lfs.url") or config.get("remote.origin.lfsurl")
    allowed = url_on(hosts, written) if written else url
    if allowed is None:
        raise GitError(".lfsconfig names a server that is not among the runner's `git_hosts`")
    if written and written.lower().startswith(("http://", "https://")):
        return allowed
    return f"{allowed.removesuffix('.git')}.git/info/lfs"


def _place(pointers: dict[str, Pointer], store: Path, root: Path) -> dict[str, Pointer]:
    """Copy the stored files into the checkout. Return those that the store lacks or had damaged."""
    missing = {}
    for path, pointer in pointers.items():
        stored = pointer.stored_in(store)
        if pointer.size == 0:
            (root / path).write_bytes(b"")
        elif stored.exists() and _digest(stored) == pointer.oid:
            shutil.copyfile(stored, root / path)
            stored.touch()
        else:
            stored.unlink(missing_ok=True)
            missing[path] = pointer
    return missing


def _digest(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


async def _download(store: Mirror, pointers: Collection[Pointer]) -> None:
    for stale in store.path.glob("*"):  # Only the files are worth keeping, so nothing else can be damaged.
        if stale.name != "lfs":
            await remove_tree(stale)
    await init_repository(store.path, "0" * 40, "--bare")
    script = f"commit {_REF}\ncommitter kernelgate <> 0 +0000\ndata 0\n"
    for oid, size in pointers:
        text = f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {size}\n"
        script += f"M 100644 inline {oid}\ndata {len(text)}\n{text}"
    await offline(store.path).run_async("fast-import", "--quiet", stdin=script.encode())
    config = {
        "remote.origin.url": store.url,
        "lfs.url": store.url,
        "lfs.storage": str(store.path / "lfs"),
        "lfs.fetchrecentalways": "false",
        "lfs.transfer.maxretries": "2",
        "core.hooksPath": str(store.path / "hooks"),
    }
    await store.contact("lfs", "fetch", "--include=", "--exclude=", "origin", _REF, config=config)


def _discard_unused(store: Path) -> None:
    for stored in store.glob("lfs/objects/*/*/*"):
        if stored.stat().st_mtime < time.time() - _UNUSED_SECONDS:
            stored.unlink()
