"""The files of a commit, and the difference between two commits."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

from kernelgate import limits
from kernelgate.errors import GitError
from kernelgate.git import Repository

T = TypeVar("T")

_BATCH = 2000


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
        rows = self.repository.run("ls-tree", "-r", "-z", "--full-tree", self.revision)
        for row in os.fsdecode(rows).split("\0")[:-1]:
            header, path = row.split("\t", 1)
            mode, kind, blob = header.split()
            entries[kind][path] = Entry(mode, blob)
        return entries

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes | None]]:
        """Each path with its content, or with None when it is absent or over the source size limit."""
        wanted = list(paths)
        for start in range(0, len(wanted), _BATCH):
            batch = wanted[start : start + _BATCH]
            contents = self._blobs({self.files[path].blob for path in batch})
            yield from ((path, contents.get(self.files[path].blob)) for path in batch)

    def parse(self, paths: Iterable[str], parser: Callable[[str, bytes], T]) -> dict[str, T | None]:
        """`parser(path, content)` for each path, cached by blob id; None for a file over the size limit."""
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

    def _blobs(self, blobs: set[str]) -> dict[str, bytes]:
        rows = self.repository.run("cat-file", "--batch-check", "--buffer", stdin="\n".join(blobs).encode())
        # A filtered copy of a repository lists its largest files as "<id> missing".
        sizes = {row[0]: int(row[2]) for row in map(str.split, rows.decode().splitlines()) if len(row) == 3}
        small = [blob for blob, size in sizes.items() if size <= limits.SOURCE_BYTES]
        stream = self.repository.run("cat-file", "--batch", "--buffer", stdin="\n".join(small).encode())
        contents = {}
        position = 0
        for blob in small:
            position = stream.index(b"\n", position) + 1
            contents[blob] = stream[position : position + sizes[blob]]
            position += sizes[blob] + 1
        return contents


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
        return tuple(changes)

    @cached_property
    def paths(self) -> tuple[str, ...]:
        """Every path touched, both names of a rename included."""
        return tuple(sorted({path for file in self.files for path in file if path is not None}))
