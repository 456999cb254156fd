"""The OpenCL programs that a test builds, and the functions in them that its kernels may call."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path

from kernelgate.model.recording import UNSEEN_PROGRAM, Unit, UnitKind
from kernelgate.syntax.call_graph import CallGraph
from kernelgate.syntax.cpp_functions import Outline
from kernelgate.syntax.includes import read_includes


class Programs:
    """Reads the notes that `layer.c` leaves in a folder."""

    def __init__(self, root: Path, read: Callable[[Path], bytes | None]) -> None:
        """`read` returns a file of the checkout at `root` or of a folder of notes, or None if it cannot."""
        self._root, self._read = root, read
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        self._graphs: dict[str, tuple[CallGraph, Collection[Path]] | None] = {}

    @staticmethod
    def listen(scratch: Path) -> tuple[Path, dict[str, str]]:
        """Make a folder for notes, and return it with the variables that fill it."""
        folder = tempfile.mkdtemp(prefix="programs-", dir=scratch)
        return Path(folder), {"KERNELGATE_PROGRAMS": folder}

    def take(self, folder: Path) -> set[Unit]:
        """Return what was built and launched since the last call for this folder."""
        try:
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        except OSError:
            return {UNSEEN_PROGRAM}
        units: set[Unit] = set()
        try:
            notes = os.listdir(descriptor)  # noqa: PTH208
            for note in notes:
                units.update(self._units(folder, *note.partition(".")[::2]))
            for note in notes:
                with suppress(OSError):
                    os.unlink(note, dir_fd=descriptor)
        finally:
            os.close(descriptor)
        return units

    def _units(self, folder: Path, key: str, kernel: str) -> Iterable[Unit]:
        if key not in self._graphs:
            self._graphs[key] = self._analyse(self._read(folder / key))
        if not (known := self._graphs[key]):
            return [UNSEEN_PROGRAM]
        graph, included = known
        return [
            Unit(UnitKind.PROGRAM, name=key),
            *(Unit(UnitKind.FILE, path.relative_to(self._root).as_posix()) for path in included),
            *(Unit(UnitKind.BUILT, name=name) for name in graph.functions),
            *(Unit(UnitKind.REACHED, name=name) for name in (graph.reached_from(kernel) if kernel else ())),
        ]

    def _analyse(self, note: bytes | None) -> tuple[CallGraph, Collection[Path]] | None:
        """Return a program's call graph and included files, or None unless all of its text is known."""
        if not note:
            return None
        options, _, source = note.partition(b"\0")
        if b"-include" in options:
            return None
        texts = [source]
        included: set[Path] = set()
        for text in texts:
            found = read_includes(text)
            namesakes = [self._named(include.name.rpartition("/")[2]) for include in found.includes]
            if found.computed or not all(namesakes):
                return None
            for path in {path for paths in namesakes for path in paths} - included:
                if (content := self._read(path)) is None:
                    return None
                included.add(path)
                texts.append(content)
        return CallGraph(map(Outline, texts), os.fsdecode(options)), included

    def _named(self, name: str) -> list[Path]:
        if not self._by_name:
            for folder, _, names in os.walk(self._root):
                for each in names:
                    self._by_name[each].append(Path(folder, each))
        return self._by_name.get(name, [])
