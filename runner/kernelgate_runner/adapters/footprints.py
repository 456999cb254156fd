"""What an adapter saw its tests use, from which the job makes a record."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from kernelgate.model.recording import UNSEEN_KERNEL, Unit, UnitKind
from kernelgate_runner.devices.launches import UNNAMED


@dataclass
class Footprints:
    """The job adds the kernels of each `Result.launches` itself."""

    languages: tuple[str, ...] = ()
    """The languages whose functions were watched."""
    users: dict[Unit, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The ids of the tests that used each unit, or that rely on an earlier test's use of it."""
    watched: set[str] = field(default_factory=set)
    """The tests that were watched from start to end. The record spares no other."""
    outside: set[Unit] = field(default_factory=set)
    """What was used outside any one test: on import, in a static initialiser, in a fixture's program."""
    environment: dict[str, str] = field(default_factory=dict)
    """What `Adapter.environment` must give again for the record to fit."""

    def add(self, test: str, units: Iterable[Unit]) -> None:
        """Note all that a test used."""
        self.watched.add(test)
        for unit in units:
            self.users[unit].append(test)


def kernel_units(launches: Iterable[str] | None) -> list[Unit]:
    """Return the units of the launched kernels. None means that launches could not be seen."""
    names = [UNNAMED] if launches is None else launches
    return [UNSEEN_KERNEL if name == UNNAMED else Unit(UnitKind.KERNEL, name=name) for name in names]
