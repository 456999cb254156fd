"""Resolve a file's includes, imports and path names to files. In doubt, every candidate counts."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property

from kernelgate.frameworks.entry_points import entry_points
from kernelgate.frameworks.layout import Role, Use, use_of
from kernelgate.frameworks.lit import LOCAL_CONFIG
from kernelgate.selection import kinds
from kernelgate.selection.build_links import BuildLinker
from kernelgate.selection.imports import import_uses, module_files, package_uses
from kernelgate.selection.index import FileIndex, folder_of, folders_above, matching, name_of
from kernelgate.selection.run_lines import run_paths
from kernelgate.selection.scan_build import BuildFile, scan_build
from kernelgate.selection.scan_c import CFile, scan_c
from kernelgate.selection.scan_python import PythonFile, scan_python
from kernelgate.selection.scan_text import may_mention, scan_text
from kernelgate.selection.scope import Scope
from kernelgate.selection.suite_files import IndexedFiles
from kernelgate.syntax import suffixes
from kernelgate.syntax.includes import Include

_EXTENSION = re.compile(r"\.[A-Za-z]\w*")
_LEADING_FOLDERS = re.compile(r"^(?:[*.]*/)+")
_LIKE_A_PATH = re.compile(r"[\w*./+-]*(?:\.[A-Za-z]\w*|\w/[\w*./+-]*|\w\.\*|/\w[\w*.+-]*)")
_BUILD_ROLES = (Role.BUILD, Role.TARGETS)
_ANYTHING = Use("", Role.ANYTHING)


class Linker:
    def __init__(self, index: FileIndex, scope: Scope, changed: Sequence[str]) -> None:
        self.index = index
        self.scope = scope
        self.changed = changed
        self.include_dirs = dict.fromkeys(scope.suite.include_dirs)
        projects = entry_points(IndexedFiles(index, scope))
        self._commands = dict(entry for project in projects for entry in project.commands)
        self.build = BuildLinker(index, scope)
        self._included = cache(self._find_included)
        self._on_include_path = cache(self._search_include_path)

    def expand(self, uses: list[Use]) -> dict[Use, list[Use]]:
        """Return what each of `uses` uses directly."""
        index = self.index
        real = {
            use: target
            for use in uses
            if use.role in (Role.MENTIONS, Role.TARGETS) or (use.is_file and use.role != Role.DATA)
            if (target := index.resolve(use.path)[0]) in index.tree.files
        }
        as_c = index.tree.parse({real[u] for u in real if u.role in (Role.C, Role.LIT_TEST)}, scan_c)
        as_python = index.tree.parse(
            {real[u] for u in real if u.role in (Role.PYTHON, Role.LIT_CONFIG)}, scan_python
        )
        as_text = index.tree.parse({real[u] for u in real if u.role == Role.MENTIONS}, scan_text)
        as_build = index.tree.parse({real[u] for u in real if u.role in _BUILD_ROLES}, scan_build)
        edges = {}
        for use in uses:
            found = [] if use.is_file else [use_of(path) for path in self._members(use)]
            if use.is_file and use.path in index.links:
                found += [Use(path, use.role) for path in index.locate(use.path, "")]
                found += self._folder(use.path, "") if use.role == Role.DATA else []
            if use.role == Role.DATA and may_mention(use.path):
                found.append(Use(use.path, Role.MENTIONS))
            elif use in real and use.role == Role.MENTIONS:
                found += self._from_python(use, file) if (file := as_text[real[use]]) else []
            elif use in real and use.role in _BUILD_ROLES:
                found += self._from_build(use, as_build[real[use]])
            elif use in real and use.role in (Role.C, Role.LIT_TEST):
                found += self._from_c(use, as_c[real[use]])
            elif use in real:
                found += self._from_python(use, as_python[real[use]])
            edges[use] = list(dict.fromkeys(found))
        return edges

    def _from_build(self, use: Use, file: BuildFile | None) -> Iterable[Use]:
        return [_ANYTHING] if file is None else self.build.uses(use, file)

    def _from_c(self, use: Use, file: CFile | None) -> Iterator[Use]:
        if use.role == Role.LIT_TEST:
            yield from self._from_lit_test(use.path, file.commands if file else "")
        if file is None:
            yield _ANYTHING
        elif use.role == Role.C:
            yield from self._includes(use.path, file.includes)
            names = [name.replace("%s", "*").replace("%d", "*") for name in (*file.names, *file.words)]
            yield from self._named(names)
            yield from self.folders(use.path, names, with_code=file.lists_folders)
            yield from (Use(module, Role.MODULE) for module in file.modules)
            if file.lists_folders:
                yield Use("*", Role.GUESS)
            if file.computed_include:
                yield Use("", Role.ANY_INCLUDE)

    def _from_lit_test(self, test: str, commands: str) -> Iterator[Use]:
        # A test's RUN lines make the test itself the first level, so every -I is known before any #include.
        folder = folder_of(test)
        yield Use(test, Role.PYTHON if test.endswith(".py") else Role.C)
        if test.endswith(kinds.SCRIPTS):
            yield Use(test, Role.MENTIONS)
        for above in folders_above(test):
            yield from (Use(path, Role.LIT_CONFIG) for path in self.index.locate(above, LOCAL_CONFIG))
        paths = run_paths(test, commands)
        for name in paths.include_dirs:
            self.include_dirs[posixpath.normpath(f"./{folder}/{name}")] = None
        for name in paths.beside:
            if "*" in name:
                yield Use(posixpath.normpath(f"./{folder}/{name}"), Role.PATTERN)
            elif self.index.opens(folder, name):
                yield from map(use_of, self.index.locate(folder, name))
            else:
                yield from self._folder(folder, name)
        yield from self._named("Makefile" if word == "make" else word for word in paths.elsewhere)
        yield from self.folders(test, [word for word in paths.elsewhere if "/" in word])

    def _folder(self, folder: str, name: str) -> Iterator[Use]:
        target, passed = self.index.resolve(folder, name)
        yield from map(use_of, passed)
        if target is not None:
            yield Use(target, Role.FOLDER)

    def _from_python(self, use: Use, file: PythonFile | None) -> Iterator[Use]:
        if file is None:
            yield _ANYTHING
            return
        for module in file.modules:
            yield from import_uses(self.index, use.path, module)
        yield from self._includes(use.path, file.includes)
        if use.role == Role.LIT_CONFIG:
            # Its suffixes and patterns describe the tests; they are not files that it reads.
            names = [
                name for name in file.names if "*" not in name_of(name) and not _EXTENSION.fullmatch(name)
            ]
            yield from self._named(names)
            yield from self.folders(use.path, [name for name in file.folders if "/" in name])
            return
        yield from package_uses(self.index, use.path)
        yield from self._named(file.names)
        yield from self.folders(use.path, file.folders, with_code=file.lists_folders)
        if file.lists_folders:
            yield Use("*", Role.GUESS)

    def folders(self, user: str, names: Iterable[str], *, with_code: bool = False) -> Iterator[Use]:
        """Yield the folders that these names may mean in the file `user`."""
        index = self.index
        for written in names:
            name = _LEADING_FOLDERS.sub("", written).rstrip("/*")
            if not name or name_of(name) not in index.names:
                continue
            near = (index.resolve(above, name)[0] for above in folders_above(user) or [""])
            found = [folder for folder in near if folder and index.under(folder)]
            # A plain word such as `test` is too common to stand for its namesakes all over the repository.
            far = (f for f in index.folders_ending_in(name) if "/" in written or self.scope.is_own(f"{f}/"))
            for folder in found or far:
                yield Use(f"{folder}/*", Role.GUESS) if with_code else Use(folder, Role.FOLDER_DATA)

    def _named(self, names: Iterable[str]) -> Iterator[Use]:
        for written in (name.replace("\\", "/") for name in names):
            name = _LEADING_FOLDERS.sub("", written)
            if module := self._commands.get(name):
                yield Use(module, Role.MODULE)
            if "*" not in name and name_of(name) in self.index.by_name:
                yield Use(name, Role.NAME)
            elif _EXTENSION.fullmatch(name):
                yield Use(f"*{name}", Role.GUESS)
            elif "*" in name and len(name) < 200 and _LIKE_A_PATH.fullmatch(written):
                has_stem = posixpath.splitext(name_of(name))[0].strip("*")
                yield Use(name, Role.PATTERN if has_stem else Role.GUESS)

    def _includes(self, includer: str, includes: Iterable[Include]) -> Iterator[Use]:
        folder = folder_of(includer)
        for include in includes:
            yield from self._included(folder, include, includer.endswith(".cl"))

    def _find_included(self, folder: str, include: Include, is_opencl: bool) -> list[Use]:
        name = include.name
        found = self.index.locate(folder, name)
        if not (include.nearest and self.index.opens(folder, name)):
            # The real include path is not known, so every likely place counts, not only the first.
            found += self._on_include_path(name)
            if name_of(name) in self.index.by_name:
                for above in folders_above(f"{folder}/x"):
                    found += self.index.locate(above, name) + self.index.locate(above, f"include/{name}")
            # A bare <name> that is nowhere near is a system header, not its namesake in a vendored libc.
            # OpenCL C has no system headers.
            is_ours = include.nearest or is_opencl or "/" in name
            if is_ours and not any(path in self.index.tree.files for path in found):
                found += self.index.ending_in(name)
        return [Use(path, Role.C) for path in found]

    def _search_include_path(self, name: str) -> list[str]:
        found = [path for path in self.index.ending_in(name) if self.scope.is_own(path)]
        if name_of(name) in self.index.by_name:
            found += [path for folder in self.include_dirs for path in self.index.locate(folder, name)]
        return found + self.index.ending_in(f"{name}.in")  # CMake's configure_file.

    @cached_property
    def _own(self) -> list[str]:
        return [path for path in self.index.paths if self.scope.is_own(path)]

    def _members(self, group: Use) -> Iterable[str]:
        index = self.index
        match group.role:
            case Role.NAME:
                return index.ending_in(group.path) or index.by_name[name_of(group.path)]
            case Role.MODULE:
                return module_files(index, group.path)
            case Role.MENTIONS | Role.TARGETS:
                return ()
            case Role.FOLDER_DATA:
                # lit's configs name every test by a pattern, and are lit's to read.
                data = (path for path in index.under(group.path) if not name_of(path).startswith("lit."))
                return [path for path in data if not path.endswith(kinds.CODE + kinds.PROSE)]
            case Role.FOLDER:
                return index.under(group.path)
            case Role.PATTERN:
                return self._matching(group.path)
            case Role.GUESS:
                # A test that looks at every `*.py` may read a task script, but does not run its tasks.
                matches = self._matching(group.path)
                return [p for p in matches if name_of(p) not in kinds.TASK_SCRIPTS or p in self.changed]
        foreign = suffixes.HEADERS if group.role == Role.ANY_INCLUDE else kinds.CODE
        return [
            path
            for path in self.changed
            if path.endswith(foreign) or (self.scope.is_own(path) and not self.scope.is_exempt(path))
        ]

    def _matching(self, pattern: str) -> list[str]:
        """List a pattern's matches in the folder that it starts with, or else where they may matter."""
        index = self.index
        if start := folder_of(pattern.partition("*")[0]):
            places = [path for folder in index.folders_ending_in(start) for path in index.under(folder)]
        else:
            # A guess at `*.py` or `*` across a large repository would mean reading all of it.
            changed = [
                path for path in self.changed if pattern.strip("*.") and not path.endswith(kinds.PROSE)
            ]
            places = [*self._own, *index.kernels, *changed]
        return matching(places, pattern)
