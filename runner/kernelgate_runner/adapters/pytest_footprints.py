"""Reading what pytest's workers recorded. `pytest_plugin/recorder/plugin.py` writes it."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self

from kernelgate import limits
from kernelgate.model.recording import SHARES_STATE, Unit, UnitKind
from kernelgate_runner.adapters.footprints import Footprints, kernel_units
from kernelgate_runner.devices.opencl.programs import Programs
from kernelgate_runner.environments.base import Checkout

_BLIND = ("blind", "", "")
_OWN_VARIABLES = ("KERNELGATE_", "PYTEST_")
_PLACES = {"PATH", "PYTHONPATH", "HOME", "TMPDIR", "PWD", "XDG_CACHE_HOME"}
"""Variables that differ from job to job."""

Raw = tuple[str, str, str]


@dataclass
class Trace:
    """What the workers of one run write down, and the launches that were counted beside them."""

    folder: Path
    programs: Programs
    _device_work: dict[str, set[Unit]] = field(default_factory=dict)
    """The kernels and programs of each test."""
    _on_import: set[Unit] = field(default_factory=set)

    @classmethod
    def of(cls, checkout: Checkout) -> Self:
        folder, root = Path(tempfile.mkdtemp(prefix="trace-", dir=checkout.scratch)), checkout.root.resolve()
        return cls(folder, Programs(root, partial(_read_within, (root, folder.resolve()))))

    def notes_of(self, worker: int) -> Path:
        """Return the folder in which the OpenCL layer notes a worker's programs."""
        (folder := self.folder / f"programs-{worker}").mkdir(exist_ok=True)
        return folder

    def add(self, worker: int, test: str | None, launches: Iterable[str] | None) -> None:
        """Note what a worker has done on the device, in a test or else on import."""
        units = {*kernel_units(launches), *self.programs.take(self.notes_of(worker))}
        (self._device_work.setdefault(test, set()) if test else self._on_import).update(units)

    def footprints(self, environment: Mapping[str, str]) -> Footprints:
        """Give each test what it used, and what those used with which it shares a store.

        A reader relies on the work that filled the store, and may fail only after the test that did it.
        """
        footprints = Footprints()
        outside: set[Raw] = set(self._on_import)
        stores: dict[tuple[str, str], set[Raw]] = defaultdict(set)
        teardowns: dict[str, set[Raw]] = defaultdict(set)
        known: dict[Raw, Raw] = {}  # So that all tests share one copy of a unit.
        runs = []
        for line in _lines(self.folder):
            for fixture, used in line.pop("teardowns").items():
                teardowns[fixture].update(map(tuple, used))
            outside.update(map(tuple, line["outside"]))
            if (test := line.get("test")) not in self._device_work:
                continue
            kernels = self._device_work[test]
            units: set[Raw] = {
                known.setdefault(unit, unit) for unit in (*map(tuple, line.pop("units")), *kernels)
            }
            _inherit(units, (stores[tuple(store)] for store in line["reads"]))
            for store in line["writes"]:
                stores[tuple(store)].update(_handed_on(units))
            for store in line["set_up"]:
                stores[tuple(store)].update(kernels)
            if line["imported"]:
                outside.update(kernels)
            runs.append((test, units, line))
        stores.clear()
        while runs:
            test, units, line = runs.pop()
            units.update(*(teardowns[fixture] for fixture in line["fixtures"]))
            _inherit(units, (stores[tuple(store)] for store in line["writes"]))
            for store in line["reads"]:
                stores[tuple(store)].update(_handed_on(units))
            footprints.add(test, _units(units - {_BLIND}))
            if _BLIND in units:
                footprints.watched.discard(test)
        variables = {name for kind, _, name in outside if kind == "variable"} - _PLACES
        names = [name for name in environment if not name.startswith("$")]
        names += [f"${name}" for name in sorted(variables) if not name.startswith(_OWN_VARIABLES)]
        footprints.environment = {name: environment.get(name, "") for name in names}
        footprints.outside = set(_units(unit for unit in outside if unit[0] not in ("variable", "blind")))
        footprints.languages = () if _BLIND in outside else ("python",)
        return footprints


def _inherit(units: set[Raw], stores: Iterable[set[Raw]]) -> None:
    """Add the stores' units to a test's, and note whether any was new to it."""
    own = len(units)
    units.update(*stores)
    if len(units) > own:
        units.add(SHARES_STATE)


def _handed_on(units: Iterable[Raw]) -> Iterator[Raw]:
    return (unit for unit in units if unit[0] != "left")


def _units(raw: Iterable[Raw]) -> Iterator[Unit]:
    """Yield the units, less those whose name is not UTF-8, which no report can hold."""
    for kind, path, name in raw:
        with suppress(UnicodeError):
            yield Unit(UnitKind(kind), path.encode().decode(), name)


def _read_within(folders: Iterable[Path], file: Path) -> bytes | None:
    """Read a regular file, unless a link leads out of the job's folders."""
    with suppress(OSError):
        real = file.resolve()
        if (
            any(map(real.is_relative_to, folders))
            and real.is_file()
            and real.stat().st_size <= limits.SOURCE_BYTES
        ):
            return real.read_bytes()
    return None


def _lines(folder: Path) -> Iterator[Any]:
    for file in sorted(folder.glob("*.jsonl"), key=lambda file: file.stat().st_mtime_ns):
        if file.is_symlink() or not file.is_file():
            continue
        with file.open("rb") as lines:
            yield from (json.loads(line) for line in lines if line.endswith(b"\n"))
