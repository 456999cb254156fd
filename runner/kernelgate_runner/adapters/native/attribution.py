"""Turning the traces of an instrumented build and of its tests into the units of a record."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from kernelgate import limits
from kernelgate.model.recording import NATIVE, Unit, UnitKind
from kernelgate_runner.adapters.base import SuiteError
from kernelgate_runner.adapters.footprints import Footprints
from kernelgate_runner.adapters.native.instrumented import HOOK_OPTION, Instrumented
from kernelgate_runner.adapters.native.sources import Sources
from kernelgate_runner.adapters.native.trace_log import Address, Process, Trace

_COMPILER = re.compile(r"cc1\w*|clang(?:\+\+)?(?:-\d+)?|ccache|nvcc|cicc|cudafe\+\+|hipcc|icp?x")
_FOR_A_DEVICE = re.compile(r" (?:-fsycl|-fcuda-|-fhip-|--offload-|--cuda-|-x ?(?:hip|cuda)\b)")
_DEBUG_FORMAT = re.compile(r"-gdwarf-\d|-dwarf-version=\d")
_READS_NO_SOURCE = frozenset({"ninja"})
"""Programs that are often linked statically, and so cannot be watched."""
_SYSTEM = ("/usr/include/", "/usr/lib/")
"""The folders that the tracer leaves out."""
_BINARY = (b"\x7fELF", b"!<arch>")


class Attribution:
    def __init__(self, copy: Instrumented, build: Trace, lines: Mapping[Address, tuple[str, int]]) -> None:
        """Read the build's sources. Raise SuiteError if its trace cannot show what each file is used for."""
        self._copy, self._lines = copy, lines
        if unwatched := {PurePosixPath(name).name for name in build.unwatched} - _READS_NO_SOURCE:
            raise SuiteError(f"The build ran {max(unwatched) or 'a program'}, which could not be watched")
        compiled, self._outside = set(), set()
        for process, paths in build.read_by.items():
            if (kind := _foreign_use(process)) is None:
                compiled |= copy.inside(paths)
            else:
                self._outside |= {Unit(kind, path) for path in copy.inside(paths)}
        self._outside |= {Unit(UnitKind.FILE, path) for path in copy.inside(build.written)}
        contents = {path: copy.read(copy.root / path) for path in compiled}
        self._outside |= {Unit(UnitKind.FILE, path) for path, text in contents.items() if text is None}
        self._sources = Sources({p: text for p, text in contents.items() if text and b"\0" not in text})
        self._outside |= {Unit(UnitKind.SOURCE, path) for path in compiled if path not in self._sources}
        if obstacle := self._sources.obstacle():
            raise SuiteError(obstacle)
        self._state = self._sources.state()
        self._state_users = self._state.users()
        self._elsewhere = set(map(copy.real_path, build.read))
        self._places = {address: self._units_at(*line) for address, line in lines.items()}
        if (at_build_time := self._entered(build)) is None:
            raise SuiteError("The build ran instrumented code whose source cannot be told")
        self._outside |= at_build_time

    def _units_at(self, file: str, line: int) -> set[Unit] | None:
        """Return the functions around a line, or None if it is in no file that is known to be compiled."""
        if not (paths := self._copy.inside([file])):
            # A system header is no concern. A path that the project has mapped away may be its own.
            return (
                set() if self._copy.real_path(file) in self._elsewhere or file.startswith(_SYSTEM) else None
            )
        known = [path for path in paths if path in self._sources]
        if not known and not any(Unit(UnitKind.FILE, path) in self._outside for path in paths):
            return None
        return {unit for path in known for unit in self._sources.functions_at(path, line)}

    def _entered(self, trace: Trace) -> set[Unit] | None:
        places = [self._places.get(address) for address in trace.entered]
        return None if None in places else set().union(*filter(None, places))

    def units(self, trace: Trace, plugins: Mapping[str, Collection[str]]) -> set[Unit] | None:
        """Return what a test used, or None if it was not all seen. `plugins` gives each one's sources."""
        copy, entered = self._copy, self._entered(trace)
        read = copy.inside(trace.read)
        # Whoever reads a program, to inspect or load it, may depend on any of its functions.
        made = read - copy.own_files - copy.inside(trace.written)
        if trace.unwatched or entered is None or any(map(self._is_binary, made)):
            return None
        modules = {*trace.loaded, *(address.module for address in trace.entered)} & plugins.keys()
        loaded = [source for module in modules for source in plugins[module]]
        loaded += [line[0] for address, line in self._lines.items() if address.module in modules]
        return {
            *entered,
            *(state for state, functions in self._state_users.items() if functions & entered),
            *(Unit(UnitKind.SOURCE, path) for path in copy.inside(loaded)),
            *(Unit(UnitKind.FILE, path) for path in read),
            *(Unit(UnitKind.FOLDER, path) for path in copy.inside(trace.listed)),
        }

    def _is_binary(self, path: str) -> bool:
        file = self._copy.root / path
        content = self._copy.read(file, limits.REPORT_BYTES) if file.is_file() else b""
        return content is None or content.startswith(_BINARY)

    def footprints(self, used: Mapping[str, Collection[Unit]], archived: Collection[str]) -> Footprints:
        """Return the watched tests' footprints, given the units of each and the static libraries' sources."""
        users = defaultdict(list)
        for test, units in used.items():
            for unit in units:
                users[unit].append(test)
        watched = set(self._sources.watched_functions(users))
        whole, parts, embedded = self._sources.inclusions()
        found = Footprints(languages=(NATIVE,), watched=set(used))
        for unit in (*watched, *(Unit(UnitKind.SOURCE, path) for path in whole)):
            found.users[unit] = users.get(unit, [])
        found.users |= {u: t for u, t in users.items() if u.kind not in (UnitKind.FUNCTION, UnitKind.SOURCE)}
        outside = self._outside | {Unit(UnitKind.INCLUDED, path) for path in embedded}
        for path, functions in parts.items():
            found.users[Unit(UnitKind.INCLUDED, path)] = sorted(
                {t for f in functions for t in users.get(f, ())}
            )
            if not functions <= watched or functions & self._outside:
                outside.add(Unit(UnitKind.SOURCE, path))
        found.outside = {unit for unit in outside if unit.path in self._copy.own_files}
        linking = self._state.linking_names(self._copy.inside(archived))
        found.outside |= {Unit(UnitKind.SYMBOL, name=name) for name in linking} | self._state.registering()
        for unit in list(found.users):
            if unit.kind in (UnitKind.FUNCTION, UnitKind.SOURCE) and unit.path not in self._copy.own_files:
                del found.users[unit]
        return found


def _foreign_use(process: Process) -> UnitKind | None:
    """Return how a program of the build uses the files that it reads. None is compiling with the hook."""
    if not _COMPILER.fullmatch(PurePosixPath(process.program).name):
        return UnitKind.FILE
    options = process.arguments.split()
    formats = [option for option in options if _DEBUG_FORMAT.fullmatch(option)]
    is_hooked = HOOK_OPTION in options and f"-fno-{HOOK_OPTION[2:]}" not in options
    # See instrument.cmake.
    is_placed = bool(formats) and formats[-1].endswith("4") and "-finline" not in options
    return (
        None if is_hooked and is_placed and not _FOR_A_DEVICE.search(process.arguments) else UnitKind.SOURCE
    )
