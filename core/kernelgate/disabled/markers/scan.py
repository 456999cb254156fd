"""Finding every marker in a tree."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from kernelgate import limits
from kernelgate.disabled.markers.form import Form
from kernelgate.disabled.markers.forms import FORMS
from kernelgate.disabled.markers.settings import ScanSettings
from kernelgate.git.trees import Tree
from kernelgate.model.markers import LeftOut, Marker, Scan
from kernelgate.syntax.source import SourceFile, UnreadableError, is_test_path

__all__ = ["ScanSettings", "scan", "scan_file"]

_SYMLINK = "120000"
_NOTHING = Scan(())
_TEST_SIGNS = ("RUN:", "\nTEST", "gtest/", "def test")
_SIGNS_WITHIN = 100_000  # Generated sources can be huge, and a test shows what it is early.


def scan(tree: Tree, settings: ScanSettings, paths: Iterable[str] | None = None) -> Scan:
    """The markers in `paths` (default: everywhere), in order of path and line. Absent paths are ignored."""
    files = tree.files
    wanted = [
        path
        for path in sorted(files if paths is None else files.keys() & paths)
        if files[path].mode != _SYMLINK and _forms(path, settings)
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
    """Equal for equal settings, so that it can be part of a cache key."""

    settings: ScanSettings

    def __call__(self, path: str, content: bytes) -> Scan:
        if content.startswith((b"\xff\xfe", b"\xfe\xff")):
            return Scan((), (LeftOut(path, "saved as UTF-16; save it as UTF-8"),))
        text = content.decode("latin-1")  # A plain copy, in which ASCII keywords are found fastest.
        in_test = is_test_path(path) or any(text.find(sign, 0, _SIGNS_WITHIN) >= 0 for sign in _TEST_SIGNS)
        forms = [
            form
            for form in _forms(path, self.settings)
            if (in_test or not form.tests_only) and form.may_be_in(text, self.settings)
        ]
        if not forms:
            return _NOTHING
        source = SourceFile(path, content, self.settings)
        markers: list[Marker] = []
        left_out = []
        for form in forms:
            try:
                markers += form.find(source)
            except UnreadableError as error:
                left_out.append(LeftOut(path, str(error)))
            except RecursionError:
                left_out.append(LeftOut(path, "nested too deeply"))
        return Scan(tuple(sorted(markers, key=lambda marker: marker.line)), tuple(left_out[:1]))


def _forms(path: str, settings: ScanSettings) -> list[Form]:
    forms = _forms_by_suffix(path.rpartition(".")[2].lower())
    return [form for form in forms if not form.claims or form.claims(path, settings)]


@lru_cache(maxsize=1024)
def _forms_by_suffix(suffix: str) -> tuple[Form, ...]:
    return tuple(form for form in FORMS if form.suffixes is None or suffix in form.suffixes)
