"""A build's files as one archive: a tar file under Zstandard, whose first member describes the rest."""

import io
import os
import shutil
import stat
import tarfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from pydantic import ValidationError

from kernelgate import limits
from kernelgate.errors import KernelgateError
from kernelgate.model.record import Record

_MANIFEST = "manifest.json"
_FILES = "files/"
_NANOSECONDS = "KERNELGATE.mtime_ns"
"""ninja compares times exactly, and tarfile would round them."""


class Input(NamedTuple):
    """A file that existed when a build began."""

    digest: str
    """Empty if the build changed it."""
    mtime_ns: int


class Manifest(Record):
    removed: tuple[str, ...] = ()
    """The commit's files that the build deleted."""
    inputs: dict[str, Input] = {}
    objects: tuple[str, ...] = ()
    """What compilers wrote, with the build tool's notes of what they read."""
    linked: tuple[str, ...] = ()
    """The programs and libraries, if making them had no other effect."""
    newest_ns: int = 0
    """The time of the last file that it wrote."""
    read: frozenset[str] = frozenset()
    """The base names of the files that compilers read."""
    generated: dict[str, str] = {}
    """The digests of the files with such a name that the build itself made."""
    outside: tuple[str, ...] = ()
    """The tools, headers and libraries that lie outside the checkout."""
    surroundings: str = ""
    """A digest of the sizes and times of those, and of the variables."""
    toolset: str = ""
    """The `Checkout.toolset` with which a build job made it."""


class Stamp(NamedTuple):
    mode: int
    size: int
    mtime_ns: int


def scan(root: Path) -> dict[str, Stamp]:
    """Return the files, folders and symlinks under `root`, parents first, without git's own."""
    found, folders = {}, [""]
    while folders:
        folder = folders.pop()
        with os.scandir(root / folder) as entries:
            for entry in entries:
                status, name = entry.stat(follow_symlinks=False), folder + entry.name
                if stat.S_ISDIR(status.st_mode) and entry.name != ".git":
                    folders.append(f"{name}/")
                    found[name] = Stamp(stat.S_IFDIR, 0, 0)
                elif stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
                    found[name] = Stamp(status.st_mode, status.st_size, status.st_mtime_ns)
    return found


def printable(name: str) -> bool:
    """Return whether a file's name is UTF-8, as a manifest needs."""
    return name.encode(errors="replace").decode() == name


def pack(root: Path, names: Collection[str], manifest: Manifest, archive: Path) -> None:
    """Write the archive of files that `scan` has found. No program of the job may be running."""
    import zstandard  # Most jobs pack nothing.

    _check_size(len(names), sum((root / name).lstat().st_size for name in names))
    compressor = zstandard.ZstdCompressor(level=1, threads=-1, write_checksum=True)
    with (
        archive.open("wb") as file,
        compressor.stream_writer(file) as stream,
        tarfile.open(fileobj=stream, mode="w|", format=tarfile.PAX_FORMAT) as tar,
    ):
        text, first = manifest.model_dump_json().encode(), tarfile.TarInfo(_MANIFEST)
        first.size = len(text)
        tar.addfile(first, io.BytesIO(text))
        for name in sorted(names):
            _add(tar, root / name, tarfile.TarInfo(_FILES + name))


def _add(tar: tarfile.TarFile, path: Path, member: tarfile.TarInfo) -> None:
    status = path.lstat()
    member.mode, member.pax_headers = status.st_mode & 0o777, {_NANOSECONDS: str(status.st_mtime_ns)}
    if stat.S_ISREG(status.st_mode):
        member.size = status.st_size
        with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW), "rb") as content:
            tar.addfile(member, content)
        return
    if stat.S_ISLNK(status.st_mode):
        member.type, member.linkname = tarfile.SYMTYPE, os.readlink(path)  # noqa: PTH115
    else:
        member.type = tarfile.DIRTYPE
    tar.addfile(member)


def _check_size(files: int, size: int) -> None:
    if files > limits.BUILD_FILES or size > limits.UNPACKED_BYTES:
        mib = limits.UNPACKED_BYTES // limits.MIB
        raise KernelgateError(f"a build may have {limits.BUILD_FILES:,} files of {mib:,} MiB in all")


@contextmanager
def _opened(archive: IO[bytes]) -> Iterator[tuple[Manifest, tarfile.TarFile]]:
    import zstandard

    archive.seek(0)
    try:
        with (
            zstandard.ZstdDecompressor().stream_reader(archive, closefd=False) as stream,
            tarfile.open(fileobj=stream, mode="r|") as tar,
        ):
            first = tar.next()
            if not (
                first and first.name == _MANIFEST and first.isreg() and first.size <= limits.REPORT_BYTES
            ):
                raise tarfile.ReadError("it has no manifest")
            yield Manifest.model_validate_json(_content(tar, first).read()), tar
    except (tarfile.TarError, zstandard.ZstdError, ValidationError, ValueError, OverflowError) as error:
        raise KernelgateError(f"the build's archive cannot be read: {str(error)[:200]}") from None


def _content(tar: tarfile.TarFile, member: tarfile.TarInfo) -> IO[bytes]:
    return tar.extractfile(member) or io.BytesIO()


def manifest_of(archive: IO[bytes]) -> Manifest:
    with _opened(archive) as (manifest, _):
        return manifest


def unpack(archive: IO[bytes], root: Path, only: Collection[str] | None = None) -> None:
    """Make `root` what the build left, or else add `only` these files. Nothing is written through a link."""
    tree = _Tree(root)
    with _opened(archive) as (manifest, tar):
        if only is None:
            for name in manifest.removed:
                tree.clear(name)
            set_times(root, ((name, each.mtime_ns) for name, each in manifest.inputs.items()))
        count = size = 0
        while member := tar.next():
            count, size = count + 1, size + member.size
            _check_size(count, size)
            name = member.name.removeprefix(_FILES)
            if only is None or name in only:
                tree.write(name, member, tar)


def set_times(root: Path, times: Iterable[tuple[str, int]]) -> None:
    """Set the times of those files that exist."""
    present = scan(root)
    for name, nanoseconds in times:
        if name in present:
            os.utime(root / name, ns=(nanoseconds, nanoseconds), follow_symlinks=False)


class _Tree:
    def __init__(self, root: Path) -> None:
        self._root = root

    def _path(self, name: str) -> Path:
        """Return where a member goes, making the folders on the way."""
        parts, folder = name.split("/"), self._root
        if not {"", ".", ".."}.isdisjoint(parts) or parts[0] == ".git":
            raise ValueError(f"{name!r} is no path in a checkout")
        for part in parts[:-1]:
            folder /= part
            if folder.is_symlink():
                raise ValueError(f"{name!r} goes through a symlink")
            if not folder.is_dir():
                folder.mkdir()
        return folder / parts[-1]

    def clear(self, name: str) -> Path:
        path = self._path(name)
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
        return path

    def write(self, name: str, member: tarfile.TarInfo, tar: tarfile.TarFile) -> None:
        if member.isdir():
            if (path := self._path(name)).is_symlink() or not path.is_dir():
                self.clear(name).mkdir()
            return
        if not (member.isreg() or member.issym()):
            raise ValueError(f"{name!r} is neither a file, a folder nor a symlink")
        path = self.clear(name)
        if member.issym():
            path.symlink_to(member.linkname)
        else:
            with path.open("xb") as file:
                shutil.copyfileobj(_content(tar, member), file)
            path.chmod(member.mode & 0o777)
        nanoseconds = int(member.pax_headers.get(_NANOSECONDS, 0))
        os.utime(path, ns=(nanoseconds, nanoseconds), follow_symlinks=False)
