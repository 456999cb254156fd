"""Finding every marker in a tree."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from kernelgate import limits
from kernelgate.disabled.markers.form import Finder
from kernelgate.disabled.markers.forms import all_finders
from kernelgate.disabled.markers.list_names import is_configured, is_list_path
from kernelgate.disabled.markers.python_imports import Import, Imported, imported_marks, imports_used
from kernelgate.disabled.markers.settings import ScannedFile, ScanSettings
from kernelgate.git.trees import Tree
from kernelgate.model.markers import LeftOut, Marker, Scan
from kernelgate.syntax.source import UnreadableError, is_test_path

__all__ = ["ScanSettings", "UnknownList", "scan", "scan_file"]

_IS_A_PROGRAM = re.compile(r"(?:^|/)(?:test_|run_)[^/]*\.py$|\.(?:c|cc|cpp|cu|h|hpp|sh|cmake|mlir|ll|test)$")
_SYMLINK = "120000"
_TEST_SIGNS = ("RUN:", "\nTEST", "gtest/", "def test")
_SIGNS_WITHIN = 100_000  # Generated sources can be huge, and a test shows what it is early.


class UnknownList(LeftOut):
    """A file that looks like a skip list, and has entries that were not understood."""


class _Found(NamedTuple):
    markers: tuple[Marker, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    imports: tuple[Import, ...] = ()
    """The imported names that it uses as it would use marks."""


def scan(tree: Tree, settings: ScanSettings, paths: Iterable[str] | None = None) -> Scan:
    """Find the markers in `paths` (default: everywhere), by path and line. Absent paths are ignored."""
    files = tree.files
    wanted = [
        path
        for path in sorted(files if paths is None else files.keys() & paths)
        if files[path].mode != _SYMLINK and _finders(path, settings)
    ]
    parsed = tree.parse(wanted, _Reader(settings))
    imports = {path: found.imports for path, found in parsed.items() if found and found.imports}
    for imported, users in imported_marks(tree, imports).items():
        parsed |= tree.parse(users, _Reader(settings, imported))
    markers: list[Marker] = []
    left_out: list[LeftOut] = []
    for path in wanted:
        if (found := parsed[path]) is None:
            if _is_plain_data(path, settings):
                continue
            left_out.append(
                LeftOut(path, f"larger than {limits.SOURCE_BYTES // limits.MIB} MiB, or not fetched")
            )
        else:
            markers += found.markers
            left_out += found.left_out
    return Scan(tuple(markers), tuple(left_out))


def scan_file(path: str, content: bytes, settings: ScanSettings) -> tuple[Marker, ...]:
    return _Reader(settings)(path, content).markers


@dataclass(frozen=True)
class _Reader:
    """Scans one file. Readers with equal settings are equal, so one can be part of a cache key."""

    settings: ScanSettings
    imported: Imported = ()

    def __call__(self, path: str, content: bytes) -> _Found:
        if content.startswith((b"\xff\xfe", b"\xfe\xff")):
            unread = LeftOut(path, "saved as UTF-16; save it as UTF-8")
            return _Found() if _is_plain_data(path, self.settings) else _Found((), (unread,))
        is_list = not _IS_A_PROGRAM.search(path) and _is_named_a_list(path, self.settings)
        found = self._read(path, content, is_list)
        if found.left_out or not is_list:
            return found
        pattern = "/" + re.sub(r"[][*?\\]", r"\\\g<0>", path)
        taught = replace(self, settings=replace(self.settings, lists=(pattern,)))._read(path, content, True)
        if (missed := len(taught.markers) - len(found.markers)) > 0:
            line = f"disabled: {{lists: [{json.dumps(pattern)}]}}"
            why = f"looks like a skip list ({missed:,} not understood). If so, configure `{line}`"
            return found._replace(left_out=(UnknownList(path, why),))
        return found

    def _read(self, path: str, content: bytes, is_list: bool) -> _Found:
        text = content.decode("latin-1")  # A plain copy, in which ASCII keywords are found fastest.
        in_test = is_test_path(path) or any(text.find(sign, 0, _SIGNS_WITHIN) >= 0 for sign in _TEST_SIGNS)
        imports = imports_used(text) if in_test and path.endswith(".py") else ()
        anyway = is_list or self.imported
        finders = [
            finder
            for finder in _finders(path, self.settings)
            if (in_test or not finder.tests_only) and (anyway or finder.may_be_in(text, self.settings))
        ]
        if not finders:
            return _Found(imports=imports)
        source = ScannedFile(path, content, self.settings, self.imported)
        markers: list[Marker] = []
        left_out = []
        for finder in finders:
            try:
                markers += finder.find(source)
            except UnreadableError as error:
                left_out.append(LeftOut(path, str(error)))
            except RecursionError:
                left_out.append(LeftOut(path, "nested too deeply"))
        return _Found(tuple(sorted(markers, key=lambda marker: marker.line)), tuple(left_out[:1]), imports)


def _is_named_a_list(path: str, settings: ScanSettings) -> bool:
    return is_list_path(path) or is_configured(path, settings)


def _is_plain_data(path: str, settings: ScanSettings) -> bool:
    """Return whether a file is JSON that nothing marks as a list, and so not worth naming if unreadable."""
    return path.endswith(".json") and not _is_named_a_list(path, settings)


def _finders(path: str, settings: ScanSettings) -> list[Finder]:
    finders = _finders_by_suffix("." + path.rpartition(".")[2].lower())
    return [finder for finder in finders if not finder.claims or finder.claims(path, settings)]


@lru_cache(maxsize=1024)
def _finders_by_suffix(suffix: str) -> tuple[Finder, ...]:
    return tuple(finder for finder in all_finders() if finder.suffixes is None or suffix in finder.suffixes)
