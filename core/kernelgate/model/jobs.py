"""Jobs, and the spec that says what each kind of job is to do."""

from collections.abc import Callable
from enum import StrEnum
from typing import Annotated, Any, ClassVar, NamedTuple

from pydantic import Discriminator, Tag

from kernelgate.config.models import Suite
from kernelgate.globs import id_matches
from kernelgate.model.markers import Marker
from kernelgate.model.record import Record
from kernelgate.model.results import ProbeReport, Report, Result, TestReport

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
    """What every kind of job has in common."""

    kind: ClassVar[str]
    """Also the capability that a runner must have to be given such a job."""
    report_type: ClassVar[type[Report]]
    needs_device: ClassVar[bool] = True
    """When false, the job needs only a runner: it takes no device's turn, and may run beside a sick one."""

    cell: Cell


class TestSpec(JobSpec):
    """Run the selected tests of one suite, and compare them with the merge base."""

    __test__ = False
    kind = "test"
    report_type = TestReport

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


class ProbeSpec(JobSpec):
    """Run disabled tests with their markers taken out, one marker at a time."""

    kind = "probe"
    report_type = ProbeReport

    suite: Suite
    probes: tuple[Marker, ...]
    probe_runs: int = 10
    probe_seconds: float | None = None
    """No further marker is probed after this long."""
    selection: Selection = Selection()
    """Unused, but the first runners refuse a lease without it."""


def _kind_of(spec: Any) -> str:
    """Tell a spec's kind. Protocol 1 names none, and knows a probe by its markers."""
    if isinstance(spec, dict):
        return ProbeSpec.kind if spec.get("probes") else TestSpec.kind
    return str(spec.kind)


AnySpec = Annotated[
    Annotated[TestSpec, Tag(TestSpec.kind)] | Annotated[ProbeSpec, Tag(ProbeSpec.kind)],
    Discriminator(_kind_of),
]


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

    spec: TestSpec
    state: JobState
    required: bool = True
    device: Device | None = None
    report: TestReport = TestReport()
