"""A job: one suite, on one device, in one variant."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from kernelgate.config.models import Suite
from kernelgate.globs import id_matches
from kernelgate.markers.model import Marker
from kernelgate.record import Record
from kernelgate.results import JobReport, Result

REENABLED_RUNS = 5


class Cell(NamedTuple):
    """Names from the config."""

    suite: str
    device: str
    variant: str


class Device(Record):
    """A real device, as its runner describes it."""

    id: str
    """Unique within its runner, and stable across restarts and driver updates."""
    name: str
    driver: str
    """The driver's feature name, such as `pocl`."""
    driver_version: str
    features: tuple[str, ...]


class Selection(Record):
    """The tests that a change affects: everything, or the union of the other fields."""

    everything: bool = False
    paths: tuple[str, ...] = ()
    """Files that define tests."""
    globs: tuple[str, ...] = ()
    """Globs on test ids."""
    traces: dict[str, tuple[str, ...]] = {}
    """Changed files for the build system to trace to tests, each with its transitive includers."""


class JobSpec(Record):
    cell: Cell
    suite: Suite | None
    """None when the pull request drops this cell from the config; the job then only lists the base."""
    base_suite: Suite | None = None
    """None when there is no merge base, or this cell does not exist there."""
    selection: Selection
    only: tuple[str, ...] | None = None
    """Narrows the selection to these ids: a share of a split job, or the failures to retest."""
    only_globs: tuple[str, ...] = ()
    """Narrows the selection: `/retest test=GLOB`."""
    exclude: tuple[str, ...] = ()
    """Ids that another job covers."""
    compare: bool = False
    """List the merge base even if every selected test runs."""
    repeat: int = 1
    """Runs of each test, all of which must pass."""
    reenabled: tuple[Marker, ...] = ()
    """Markers that the change removes. Their tests run several times where they were off."""
    probes: tuple[Marker, ...] = ()
    """When given, the job probes these markers and does nothing else."""
    probe_runs: int = 10
    probe_seconds: float | None = None
    """No further marker is probed after this long."""

    @property
    def narrowed(self) -> bool:
        return self.only is not None or bool(self.only_globs)

    def share(self) -> Callable[[str], bool]:
        """Whether a selected test, by its id, falls to this job."""
        only, exclude = frozenset(self.only or ()), frozenset(self.exclude)
        return lambda test: (
            test not in exclude
            and (self.only is None or test in only)
            and (not self.only_globs or id_matches(test, self.only_globs))
        )

    def runs_of(self, *, reenabled: bool) -> int:
        """How often a test has to pass."""
        return max(self.repeat, REENABLED_RUNS if reenabled else 1)


class Hints(Record):
    """What earlier jobs on the same kind of device and driver have shown."""

    seconds: dict[str, float] = {}
    base_results: tuple[Result, ...] = ()
    """Results at this job's merge base, which need not be produced again."""
    failing_on_base: tuple[str, ...] = ()
    """Ids that failed on another commit of the base branch: if they pass now, ask the merge base."""
    claims_fix: bool = False
    """The change says that it fixes something, so its passing tests may fail at the merge base."""


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    HANDED_ON = "handed_on"
    """Its device fell sick, and a later job has the tests that were left."""
    NO_DEVICE = "no_device"
    """No runner offered the device in time."""
    ABANDONED = "abandoned"
    """Runners were lost, or devices fell sick, too often."""
    CANCELLED = "cancelled"


class JobRun(Record):
    """A job and how far it got."""

    spec: JobSpec
    state: JobState
    required: bool = True
    device: Device | None = None
    report: JobReport = JobReport()
