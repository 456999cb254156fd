"""Resolve the words of build files and commands to the files that a build may read."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from kernelgate.frameworks.entry_points import PACKAGING
from kernelgate.frameworks.layout import Role, Use, use_of
from kernelgate.selection import kinds
from kernelgate.selection.index import FileIndex, folder_of, is_under, matching, name_of
from kernelgate.selection.scan_build import BuildFile
from kernelgate.selection.scope import Scope
from kernelgate.syntax import suffixes

_TRACEABLE = suffixes.COMPILED + suffixes.HEADERS


class BuildLinker:
    def __init__(self, index: FileIndex, scope: Scope) -> None:
        self._index, self._scope = index, scope

    def uses(self, use: Use, file: BuildFile) -> Iterator[Use]:
        """Yield what a build file reads by itself, or, for `Role.TARGETS`, what its targets may hold."""
        mentioned = self._files(use.path, file.mentioned)
        if use.role == Role.TARGETS:
            paths = self._files(use.path, file.listed) | {p for p in mentioned if p.endswith(_TRACEABLE)}
        else:
            paths = self._files(use.path, file.read) | {p for p in mentioned if not p.endswith(_TRACEABLE)}
            yield Use(use.path, Role.TARGETS)
            yield from (Use(module, Role.MODULE) for module in sorted(file.modules))
        if name_of(use.path) in PACKAGING:
            # A package's description has to exist, but its text changes no result.
            paths = {path for path in paths if path in self._index.deleted or not path.endswith(kinds.PROSE)}
        for path in sorted(paths):
            if kinds.is_build_file(path):
                yield Use(path, Role.BUILD)
            elif not name_of(path).startswith(("lit.", "conftest.py")):  # The test tool runs these.
                yield use_of(path)

    def _files(self, build_file: str, words: Iterable[str]) -> set[str]:
        index, folder = self._index, folder_of(build_file)
        found: set[str] = set()
        for word in words:
            name = word.lstrip("*./").rstrip("/") if "/" in word else word
            if named := index.ending_in(name) if "*" not in name else ():
                found.update(index.locate(folder, word) if index.opens(folder, word) else named)
            else:
                # Python files that a build copies are reached through imports.
                many = self._in_folder(folder, word) if "*" not in name_of(word) else ()
                many = many or self._matching(build_file, word)
                found.update(path for path in many if not path.endswith((".py", *kinds.PROSE)))
            # Make finds the source of `main` or `main.o` by itself.
            stem = name_of(name).removesuffix(".o")
            found.update(self._sources_by_stem.get(stem, ()))
        return found

    def _in_folder(self, folder: str, word: str) -> list[str]:
        """List the files of the folder that a word names, unless it holds the whole suite."""
        index, name = self._index, word.lstrip("*./").rstrip("/")
        places = {index.resolve(start, word)[0] for start in {folder, ""} if word != "." or start == folder}
        if name and "/" in word:
            places.update(index.folders_ending_in(name))
        return [
            path
            for place in places
            if place is not None and not is_under(f"{self._scope.root}/", place)
            for path in index.under(place)
        ]

    def _matching(self, build_file: str, word: str) -> list[str]:
        if word.startswith(".") and word.endswith(suffixes.C_FAMILY) and "/" not in word:
            word = f"*{word}"
        folders, _, name = word.rpartition("/")
        pattern = f"{folders.lstrip('*./')}/{name}".lstrip("/")
        if "*" not in pattern or not (pattern.strip("*./") and set("./") & set(word)):
            return []
        # An included file works in the folder of the file that includes it.
        is_local = not folders and not build_file.endswith((".cmake", ".mk", ".sh", ".bash"))
        return matching(self._index.under(folder_of(build_file) if is_local else ""), pattern)

    @cached_property
    def _sources_by_stem(self) -> dict[str, list[str]]:
        by_stem = defaultdict(list)
        for path in self._index.paths:
            if path.endswith(suffixes.COMPILED):
                by_stem[posixpath.splitext(name_of(path))[0]].append(path)
        return dict(by_stem)
