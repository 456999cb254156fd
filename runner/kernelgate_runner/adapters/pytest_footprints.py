"""Reading what pytest's workers recorded. `pytest_plugin/recorder/plugin.py` writes it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kernelgate.model.recording import Unit, UnitKind
from kernelgate_runner.adapters.footprints import Footprints, kernel_units

_BLIND = ("blind", "", "")
_OWN_VARIABLES = ("KERNELGATE_", "PYTEST_")
_PLACES = {"PATH", "PYTHONPATH", "HOME", "TMPDIR", "PWD", "XDG_CACHE_HOME"}
"""Variables that differ from job to job."""

Raw = tuple[str, str, str]


@dataclass
class Trace:
    """What the workers of one run write down, and the launches that were counted beside them."""

    folder: Path
    launches: dict[str, Iterable[str] | None] = field(default_factory=dict)
    """By test."""
    launched_outside: set[str] = field(default_factory=set)

    def footprints(self, environment: Mapping[str, str]) -> Footprints:
        """Give each test what it used, and what earlier tests used to fill the stores that it read."""
        footprints = Footprints()
        outside: set[Raw] = set(kernel_units(self.launched_outside))
        stores: dict[tuple[str, str], set[Raw]] = defaultdict(set)
        for line in _lines(self.folder):
            outside.update(map(tuple, line["outside"]))
            if (test := line.get("test")) not in self.launches:
                continue
            kernels = kernel_units(self.launches[test])
            units: set[Raw] = {*map(tuple, line["units"]), *kernels}
            units.update(*(stores[tuple(store)] for store in line["reads"]))
            for store in line["writes"]:
                stores[tuple(store)] |= units
            for store in line["set_up"]:
                stores[tuple(store)].update(kernels)
            if line["imported"]:
                outside.update(kernel_units(self.launches[test] or ()))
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


def _units(raw: Iterable[Raw]) -> Iterator[Unit]:
    """Yield the units, less those whose name is not UTF-8: a change to such a file runs everything."""
    for kind, path, name in raw:
        with suppress(UnicodeError):
            yield Unit(UnitKind(kind), path.encode().decode(), name)


def _lines(folder: Path) -> Iterator[Any]:
    for file in sorted(folder.glob("*.jsonl"), key=lambda file: file.stat().st_mtime_ns):
        with file.open("rb") as lines:
            yield from (json.loads(line) for line in lines if line.endswith(b"\n"))
