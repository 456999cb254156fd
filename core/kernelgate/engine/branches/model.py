"""What is known of a watched branch."""

from enum import StrEnum
from typing import NamedTuple

from kernelgate.model.jobs import Cell, Device
from kernelgate.model.record import Record


class Driver(NamedTuple):
    """A model of device with one version of its driver."""

    device: str
    name: str
    version: str

    @classmethod
    def of(cls, device: Device) -> "Driver":
        return cls(device.name, device.driver, device.driver_version)

    @property
    def model(self) -> tuple[str, str]:
        return self.device, self.name


class LastPass(Record):
    """Some of a cell's tests, and where the branch last saw them pass."""

    commit: str
    device: Device
    tests: tuple[str, ...]


class Seen(StrEnum):
    """What a test did in one step of a bisection."""

    PASSED = "passed"
    FAILED = "failed"
    BOTH = "both"
    UNKNOWN = "unknown"
    """The commit could not be built, or the test did not run."""


class Regression(Record):
    """Tests of one cell that began to fail together, and have behaved alike in every step since."""

    cell: Cell
    tests: tuple[str, ...]
    """Their ids, or `WHOLE_CELL` alone if the suite could not be built or run."""
    failing: tuple[str, ...]
    """Those that have not passed since."""
    paths: tuple[str, ...] = ()
    """The files whose tests show the failure. With none, it takes the whole cell."""
    only: tuple[str, ...] | None = None
    """The tests that show the failure, with the earlier ones that they need. None for the whole cell."""
    message: str = ""
    device: Device
    bad: str
    """The commit at which they were first seen to fail."""
    good: str | None = None
    passed_on: Device | None = None
    """The device on which they passed at `good`. None if they never passed on this branch."""
    commits: tuple[str, ...] | None = None
    """The branch's own commits from `good` to `bad`, once read. A force push makes the first one older."""
    seen: dict[str, Seen] = {}
    rewritten: bool = False
    """A force push has taken `bad` off the branch."""
    unproven: bool = False
    """The latest run neither passed nor failed them."""
    announced: bool = False
    """The branch's issue has been open with them in it."""
    attributed: bool = False
    """Their cause is known, and any commit at fault is on record."""


class Branch(Record):
    tested: str | None = None
    """The last commit up to which every change has had its tests."""
    full_at: float = 0
    """When the last full run was planned."""
    full_owed: bool = False
    """The last full run did not get through its jobs."""
    drivers: tuple[Driver, ...] = ()
    """The drivers that call for no full run."""
    regressions: tuple[Regression, ...] = ()
