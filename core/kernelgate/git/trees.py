"""The files of a commit, and the difference between two commits."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from threading import get_ident
from typing import NamedTuple, TypeVar, cast

from cachetools import LRUCache

from kernelgate import limits
from kernelgate.errors import GitError
from kernelgate.git.repository import Repository

T = TypeVar("T")

_FEW = 16
_RECENT_BYTES = 4 * limits.MIB


class Entry(NamedTuple):
    mode: str
    blob: str

    @property
    def is_link(self) -> bool:
        return self.mode == "120000"


class FileChange(NamedTuple):
    """`old` is None for an added file and `new` for a deleted one; they differ for a rename."""

    old: str | None
    new: str | None


@dataclass(frozen=True)
class Tree:
    repository: Repository
    revision: str
    """The id of a commit or a tree."""

    @property
    def files(self) -> dict[str, Entry]:
        """Files and symlinks by path. Submodules are left out."""
        return self._entries["blob"]

    @property
    def submodules(self) -> dict[str, Entry]:
        return self._entries["commit"]

    @cached_property
    def _entries(self) -> dict[str, dict[str, Entry]]:
        entries: dict[str, dict[str, Entry]] = {"blob": {}, "commit": {}}
        key = f"files of {self.revision}"
        rows = self._recent.get(key) or self.repository.run(
            "ls-tree", "-r", "-z", "--full-tree", self.revision
        )
        self._remember({key: rows})
        for row in os.fsdecode(rows).split("\0")[:-1]:
            header, path = row.split("\t", 1)
            mode, kind, blob = header.split()
            entries[kind][path] = Entry(mode, blob)
        return entries

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes | None]]:
        """Yield each path with its content, or with None if that is absent or over the size limit."""
        wanted = list(paths)
        blobs = [self.files[path].blob for path in wanted]
        return zip(wanted, self._few_blobs(blobs) if len(blobs) <= _FEW else self._blobs(blobs), strict=True)

    def parse(self, paths: Iterable[str], parser: Callable[[str, bytes], T]) -> dict[str, T | None]:
        """Map each path to `parser(path, content)`, cached by blob id, or to None if it is too large."""
        cache = self.repository.cache
        parsed: dict[str, T | None] = {}
        missing = []
        for path in paths:
            try:
                parsed[path] = cache[parser, path, self.files[path].blob]
            except KeyError:
                missing.append(path)
        for path, content in self.read(missing):
            parsed[path] = None if content is None else parser(path, content)
            cache[parser, path, self.files[path].blob] = parsed[path]
        return parsed

    @property
    def _recent(self) -> LRUCache[str, bytes]:
        """A cache of git objects. Planning reads the same few often, at a process or two each time."""
        recent: LRUCache[str, bytes] = LRUCache(_RECENT_BYTES, lambda content: len(content) + 256)
        return cast(
            "LRUCache[str, bytes]", self.repository.cache.setdefault(("recent objects", get_ident()), recent)
        )

    def _remember(self, objects: dict[str, bytes]) -> None:
        self._recent.update(each for each in objects.items() if len(each[1]) <= _RECENT_BYTES // 2)

    def _few_blobs(self, blobs: list[str]) -> list[bytes | None]:
        recent = self._recent
        contents = {blob: recent[blob] for blob in blobs if blob in recent}
        if unread := [blob for blob in blobs if blob not in contents]:
            read = zip(unread, self._blobs(unread), strict=True)
            contents |= {blob: content for blob, content in read if content is not None}
            self._remember(contents)
        return [contents.get(blob) for blob in blobs]

    def _blobs(self, blobs: list[str]) -> Iterator[bytes | None]:
        rows = self.repository.run("cat-file", "--batch-check", "--buffer", stdin="\n".join(blobs).encode())
        # A filtered copy of a repository lists its largest files as "<id> missing".
        sizes = {row[0]: int(row[2]) for row in map(str.split, rows.decode().splitlines()) if len(row) == 3}
        small = {blob for blob, size in sizes.items() if size <= limits.SOURCE_BYTES}
        asked = "\n".join(blob for blob in blobs if blob in small).encode()
        with self.repository.stream("cat-file", "--batch", "--buffer", stdin=asked) as output:
            for blob in blobs:
                if blob not in small:
                    yield None
                    continue
                _, content, end = output.readline(), output.read(sizes[blob]), output.read(1)
                if end != b"\n":
                    raise GitError(f"git cat-file: the object {blob} is damaged; `git fsck` says more")
                yield content


def _with_new_endings(changes: list[FileChange]) -> tuple[FileChange, ...]:
    """Take a file that gives way to one with another ending as renamed, however much its content changed."""
    added = {PurePosixPath(new).with_suffix(""): new for old, new in changes if new and not old}
    heirs = {
        old: added.pop(PurePosixPath(old).with_suffix(""), None) for old, new in changes if old and not new
    }
    taken = set(heirs.values())
    return tuple(FileChange(old, new or heirs[old or ""]) for old, new in changes if old or new not in taken)


@dataclass(frozen=True)
class Change:
    """A pull request's merge base and head. `head.repository` can read both."""

    base: Tree
    head: Tree

    @cached_property
    def files(self) -> tuple[FileChange, ...]:
        diff = ("diff-tree", "-r", "-z", "--name-status", "--ignore-submodules=none")
        revisions = (self.base.revision, self.head.revision)
        try:
            rows = self.head.repository.run(*diff, "-M", *revisions)
        except GitError:  # A filtered copy lacks its largest files, and exact renames need no content.
            rows = self.head.repository.run(*diff, "-M100%", *revisions)
        fields = iter(os.fsdecode(rows).split("\0")[:-1])
        changes = []
        for status in fields:
            path = next(fields)
            new = next(fields) if status[0] == "R" else None if status == "D" else path
            changes.append(FileChange(None if status == "A" else path, new))
        return _with_new_endings(changes)

    @cached_property
    def paths(self) -> tuple[str, ...]:
        """Every path touched, both names of a rename included."""
        return tuple(sorted({path for file in self.files for path in file if path is not None}))
