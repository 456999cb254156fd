"""The answer to "which tests does this change affect?"."""

from kernelgate.model.jobs import Cell, Narrowing, Selection
from kernelgate.model.record import Record


class AffectedTest(Record):
    id: str
    """A test file's path, a rule's glob, or the id of a test that a record picks."""
    path: str | None
    reason: str


class Narrowed(Record):
    """What one record leaves of a suite's selection."""

    cell: Cell
    commit: str
    """The record's."""
    narrowing: Narrowing
    tests: tuple[AffectedTest, ...] = ()
    whole_reason: str | None = None
    """Why the whole suite runs, or the build system decides, for files that the record cannot vouch for."""
    spared: int = 0
    seconds: float = 0
    """How long the spared tests took."""


class AffectedSuite(Record):
    selection: Selection
    tests: tuple[AffectedTest, ...] = ()
    whole_reason: str | None = None
    """Why the whole suite runs, or why the build system has to decide."""
    config_changed: bool = False
    narrowed: tuple[Narrowed, ...] = ()
    """One for each record. A job that none fits runs `selection`."""
    static_reason: str = ""
    """Why no record narrows the selection, although the suite allows it."""
    fingerprint: str
    """Equal for two commits whose suite definition, sources, config and dependencies are identical."""


class Affected(Record):
    suites: dict[str, AffectedSuite] = {}
    """Only the suites that the change affects."""
    unreached: tuple[str, ...] = ()
    """Changed kernels that no test is known to use."""


def describe_saving(tests: int, seconds: float) -> str:
    time = f"{seconds / 60:,.0f} min" if seconds >= 120 else f"{seconds:.1f} s"
    return f"{tests:,} test{'s' * (tests != 1)} and {time} of device time"
