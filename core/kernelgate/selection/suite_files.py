"""The searches that a framework makes in a suite's files."""

from collections.abc import Iterable, Sequence

from kernelgate.selection.index import FileIndex
from kernelgate.selection.scan_c import scan_c
from kernelgate.selection.scan_python import scan_python
from kernelgate.selection.scope import Scope


class IndexedFiles:
    """Implements `SuiteFiles` with the index and the cached scans that selection needs anyway."""

    def __init__(self, index: FileIndex, scope: Scope) -> None:
        self._index, self._scope = index, scope
        self.suite, self.root, self.tree = scope.suite, scope.root, index.tree
        self.paths: Sequence[str] = index.paths
        self.file_names: Iterable[str] = index.by_name

    def in_root(self, path: str) -> bool:
        return self._scope.in_root(path)

    def under_root(self) -> list[str]:
        return self._index.under(self.root)

    def root_as_file(self) -> list[str]:
        return self._index.locate(self.root, "")

    def named(self, names: Iterable[str]) -> list[str]:
        found = (path for name in names for path in self._index.by_name.get(name, ()))
        return list(filter(self._scope.in_or_above_root, found))

    def with_run_lines(self, paths: Iterable[str]) -> list[str]:
        return [path for path, file in self.tree.parse(paths, scan_c).items() if file and file.commands]

    def with_collection_hooks(self, paths: Iterable[str]) -> list[str]:
        scans = self.tree.parse((path for path in paths if path in self.tree.files), scan_python)
        return [path for path, file in scans.items() if file and file.finds_tests]
