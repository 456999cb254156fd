"""Finding every marker in a tree."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from kernelgate import limits
from kernelgate.disabled.markers.form import Finder
from kernelgate.disabled.markers.forms import FINDERS
from kernelgate.disabled.markers.settings import ScannedFile, ScanSettings
from kernelgate.git.trees import Tree
from kernelgate.model.markers import LeftOut, Marker, Scan
from kernelgate.syntax.source import UnreadableError, is_test_path

__all__ = ["ScanSettings", "scan", "scan_file"]

_SYMLINK = "120000"
_NOTHING = Scan(())
_TEST_SIGNS = ("RUN:", "\nTEST", "gtest/", "def test")
_SIGNS_WITHIN = 100_000  # Generated sources can be huge, and a test shows what it is early.


def scan(tree: Tree, settings: ScanSettings, paths: Iterable[str] | None = None) -> Scan:
    """Find the markers in `paths` (default: everywhere), by path and line. Absent paths are ignored."""
    files = tree.files
    wanted = [
        path
        for path in sorted(files if paths is None else files.keys() & paths)
        if files[path].mode != _SYMLINK and _finders(path, settings)
    ]
    parsed = tree.parse(wanted, _Reader(settings))
    markers: list[Marker] = []
    left_out: list[LeftOut] = []
    for path in wanted:
        if (found := parsed[path]) is None:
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

    def __call__(self, path: str, content: bytes) -> Scan:
        if content.startswith((b"\xff\xfe", b"\xfe\xff")):
            return Scan((), (LeftOut(path, "saved as UTF-16; save it as UTF-8"),))
        text = content.decode("latin-1")  # A plain copy, in which ASCII keywords are found fastest.
        in_test = is_test_path(path) or any(text.find(sign, 0, _SIGNS_WITHIN) >= 0 for sign in _TEST_SIGNS)
        finders = [
            finder
            for finder in _finders(path, self.settings)
            if (in_test or not finder.tests_only) and finder.may_be_in(text, self.settings)
        ]
        if not finders:
            return _NOTHING
        source = ScannedFile(path, content, self.settings)
        markers: list[Marker] = []
        left_out = []
        for finder in finders:
            try:
                markers += finder.find(source)
            except UnreadableError as error:
                left_out.append(LeftOut(path, str(error)))
            except RecursionError:
                left_out.append(LeftOut(path, "nested too deeply"))
        return Scan(tuple(sorted(markers, key=lambda marker: marker.line)), tuple(left_out[:1]))


def _finders(path: str, settings: ScanSettings) -> list[Finder]:
    finders = _finders_by_suffix("." + path.rpartition(".")[2].lower())
    return [finder for finder in finders if not finder.claims or finder.claims(path, settings)]


@lru_cache(maxsize=1024)
def _finders_by_suffix(suffix: str) -> tuple[Finder, ...]:
    return tuple(finder for finder in FINDERS if finder.suffixes is None or suffix in finder.suffixes)
