"""Find files by place, by name and by pattern."""

import os
import posixpath
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cached_property

from kernelgate.git.trees import Tree
from kernelgate.syntax import suffixes

_LINK_HOPS = 40  # As in Linux.


def folder_of(path: str) -> str:
    """Return a path's folder, which is empty for the repository root."""
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def folders_above(path: str) -> list[str]:
    """List the folders from the file's own up to the repository root."""
    folders = []
    while path:
        path = folder_of(path)
        folders.append(path)
    return folders


def is_under(path: str, folder: str) -> bool:
    return not folder or path.startswith(f"{folder}/")


def matching(paths: Iterable[str], pattern: str) -> list[str]:
    """List the paths that a pattern would match from some folder. Its `*` also matches `/`."""
    glob = "*/" + pattern.replace("**/", "*").replace("[", "[[]")
    tail = pattern.rpartition("*")[2]
    longest = max(pattern.split("*"), key=len).strip("/")
    return [
        path for path in paths if path.endswith(tail) and longest in path and fnmatchcase(f"/{path}", glob)
    ]


class FileIndex:
    """A tree's files and the ones just deleted from it, so that a broken reference leads to its cause."""

    def __init__(self, tree: Tree, deleted: Iterable[str] = ()) -> None:
        self.tree = tree
        self.deleted = frozenset(deleted)
        self.paths = sorted([*tree.files, *self.deleted])

    def __contains__(self, path: str) -> bool:
        return path in self.tree.files or path in self.deleted

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in self.paths:
            by_name[name_of(path)].append(path)
        return dict(by_name)

    @cached_property
    def _folders_by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        parents = {folder_of(path) for path in self.paths}
        for folder in sorted(parents.union(*map(folders_above, parents))):
            by_name[name_of(folder)].append(folder)
        return dict(by_name)

    @cached_property
    def names(self) -> set[str]:
        """The name of every file and folder."""
        return {*self.by_name, *self._folders_by_name}

    @cached_property
    def kernels(self) -> list[str]:
        return [path for path in self.paths if path.endswith(suffixes.KERNELS)]

    @cached_property
    def links(self) -> dict[str, str | None]:
        return self.tree.parse(
            (path for path, entry in self.tree.files.items() if entry.is_link), _link_target
        )

    def under(self, folder: str) -> list[str]:
        if not folder:
            return self.paths
        return self.paths[bisect_left(self.paths, f"{folder}/") : bisect_left(self.paths, f"{folder}0")]

    def ending_in(self, name: str) -> list[str]:
        """List the files that `name` would mean from some folder."""
        tail = "/" + "/".join(part for part in posixpath.normpath(name).split("/") if part not in ("", ".."))
        return [path for path in self.by_name.get(name_of(tail), ()) if f"/{path}".endswith(tail)]

    def folders_ending_in(self, name: str) -> list[str]:
        return [
            path for path in self._folders_by_name.get(name_of(name), ()) if f"/{path}".endswith(f"/{name}")
        ]

    def resolve(self, folder: str, name: str = "") -> tuple[str | None, list[str]]:
        """Return where `name` leads from `folder` (None if out of the tree), and the symlinks passed."""
        pending = f"{folder}/{name}".split("/")[::-1]
        here = ""
        passed: list[str] = []
        while pending:
            part = pending.pop()
            if part == "..":
                if not here:
                    return None, passed
                here = folder_of(here)
            elif part not in ("", "."):
                here = f"{here}/{part}" if here else part
                if here in self.deleted:
                    passed.append(here)
                elif target := self.links.get(here):
                    passed.append(here)
                    if target.startswith("/") or len(passed) > _LINK_HOPS:
                        return None, passed
                    here = folder_of(here)
                    pending += target.split("/")[::-1]
        return here, passed

    def locate(self, folder: str, name: str) -> list[str]:
        """List the symlinks and the file that opening `name` from `folder` goes through."""
        target, passed = self.resolve(folder, name)
        if target in self.tree.files:
            return [*passed, target]
        return passed

    def opens(self, folder: str, name: str) -> bool:
        return self.resolve(folder, name)[0] in self.tree.files


def _link_target(path: str, content: bytes) -> str:
    return os.fsdecode(content)
