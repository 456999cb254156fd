"""The answer to "which tests does this change affect?"."""

from kernelgate.model.jobs import Selection
from kernelgate.model.record import Record


class AffectedTest(Record):
    id: str
    """A test file's path, or a rule's glob."""
    path: str | None
    reason: str


class AffectedSuite(Record):
    selection: Selection
    tests: tuple[AffectedTest, ...] = ()
    whole_reason: str | None = None
    """Why the whole suite runs, or why the build system has to decide."""
    config_changed: bool = False
    fingerprint: str
    """Equal for two commits whose suite definition, sources, config and dependencies are identical."""


class Affected(Record):
    suites: dict[str, AffectedSuite] = {}
    """Only the suites that the change affects."""
    unreached: tuple[str, ...] = ()
    """Changed kernels that no test is known to use."""
