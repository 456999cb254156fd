"""Jobs, and the spec that says what each kind of job is to do."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import Annotated, Any, ClassVar, NamedTuple, Self

from pydantic import Discriminator, Field, Tag

from kernelgate.config.models import DeviceRule, Suite
from kernelgate.digest import digest
from kernelgate.globs import id_matches
from kernelgate.model.markers import UNMARKED, Marker
from kernelgate.model.record import Record
from kernelgate.model.results import AnyReport, ProbeReport, Report, Result, TestReport

REENABLED_RUNS = 5
MERGE = "merge"
"""The capability of checking out a test merge."""
DEVICES = "devices"
"""The capability of holding several devices. A job requires it with their number, as `devices:2`."""
ENVIRONMENTS = "environments"
"""The capability of reading a suite's `setup` and `image`."""

RECORDS = "records"
"""The capability of reading a suite's `selection`."""

WORKERS = "workers"
"""The capability of reading a suite's `workers`."""
BUILDS = "builds"
"""The capability of reading a suite's `build_on` and `artifacts`."""
SOURCES = "sources"
"""The capability of fetching every Git LFS file and submodule, or else of saying so."""
SHARDS = "shards"
"""The capability of reporting the state that a shard's tests leave behind."""
OVERRIDES = "overrides"
"""The capability of probing a test that has no marker to take out."""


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
    aliases: tuple[str, ...] = ()
    """Other ids that name it, such as the one by OpenCL's index."""
    versions: tuple[tuple[str, str], ...] = ()
    """Further versions that a blocker can name, such as `("cuda", "12.4")`."""


class Selection(Record):
    """The tests that a change affects: everything, or the union of the other fields."""

    everything: bool = False
    paths: tuple[str, ...] = ()
    """Files that define tests."""
    globs: tuple[str, ...] = ()
    """Globs on test ids."""
    traces: dict[str, tuple[str, ...]] = {}
    """Changed files for the build system to trace to tests, each with its transitive includers."""


class Narrowing(Record):
    """What one record leaves of a selection. A runner that ignores it runs more tests, never fewer."""

    device: str
    environment: dict[str, str] = {}
    """This and `device` are the record's. The job narrows only where both fit."""
    kept: Selection = Selection()
    """The static selection for the files that the record cannot vouch for."""
    tests: tuple[str, ...] = ()
    """The ids that the record picks."""
    off: tuple[str, ...] = ()
    """The picks that were skipped or switched off when recorded."""
    files: dict[str, str] = {}
    """The `file_keys` of the recorded tests. A file that now has other tests is not narrowed."""
    seconds_each: float = 0
    """The mean recorded time of the tests that are left out."""


class JobSpec(Record):
    """What every kind of job has in common."""

    kind: ClassVar[str]
    report_type: ClassVar[type[Report]]
    needs_device: ClassVar[bool] = True
    """When false, the job needs only a runner: it takes no device's turn, and may run beside a sick one."""
    idle: ClassVar[bool] = False
    """When true, the job runs only while nothing else wants the device, and has no part in the verdict."""

    cell: Cell

    @property
    def requires(self) -> frozenset[str]:
        """The capabilities that a runner needs for this job."""
        wanted = {self.kind, f"{DEVICES}:{self.device_count}"} - {f"{DEVICES}:1"}
        if any(suite.setup or suite.image for suite in self.suites):
            wanted.add(ENVIRONMENTS)
        if any(suite.selection != "recorded" for suite in self.suites):
            wanted.add(RECORDS)
        if any(suite.workers for suite in self.suites):
            wanted.add(WORKERS)
        if any(suite.build_on or suite.artifacts for suite in self.suites):
            wanted.add(BUILDS)
        return frozenset(wanted)

    @property
    def suites(self) -> tuple[Suite, ...]:
        """Every suite that the spec holds, which its runner must be able to read."""
        return tuple(value for value in vars(self).values() if isinstance(value, Suite))

    @property
    def device_count(self) -> int:
        """How many devices of one host the job holds."""
        return 1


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
    sources: bool = False
    """Its commits have Git LFS files, or submodules that are private or on another host."""
    shard: bool = False
    """Other jobs run the rest of the selection, so state that its tests leave would not reach those."""
    together: bool = False
    """Its tests leave such state, so it is not split, and pytest runs them in one process."""
    compare: bool = False
    """List the merge base even if every selected test runs."""
    repeat: int = 1
    """Runs of each test, all of which must pass."""
    reenabled: tuple[Marker, ...] = ()
    """Markers that the change removes. Their tests run several times where they were off."""
    merged: bool = False
    """The head is the run's test merge, and the base is the tip that it was merged with."""
    record: bool = False
    """Also report what each test executed, read and launched. A released runner ignores it."""
    narrowings: tuple[Narrowing, ...] = ()
    """One for each record of this cell. The first that fits the job's device narrows `selection`."""
    list_only: bool = Field(default=False, exclude_if=lambda wanted: not wanted)
    """List both sides and run no test. Only the command line asks for that, so no runner is sent it."""

    @property
    def requires(self) -> frozenset[str]:
        # A released runner cannot even read a base suite that has a `device_count`.
        counts = {DEVICES} if self.base_suite and self.base_suite.device_count > 1 else set()
        flags = {MERGE: self.merged, SHARDS: self.shard, SOURCES: self.sources}
        return super().requires | counts | {name for name, wanted in flags.items() if wanted}

    @property
    def device_count(self) -> int:
        return self.suite.device_count if self.suite and not self.list_only else 1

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
    """Run disabled tests with their markers taken out or overridden, one marker at a time."""

    kind = "probe"
    report_type = ProbeReport
    idle = True

    suite: Suite
    probes: tuple[Marker, ...]
    probe_runs: int = 10
    probe_seconds: float | None = None
    """No further marker is probed after this long."""
    selection: Selection = Selection()
    """Unused, but the first runners refuse a lease without it."""

    @property
    def requires(self) -> frozenset[str]:
        unmarked = any(marker.form == UNMARKED or marker.seen for marker in self.probes)
        return super().requires | ({OVERRIDES} if unmarked else set())

    @property
    def device_count(self) -> int:
        return self.suite.device_count


class BuildSpec(JobSpec):
    """Build one variant of a suite, for the jobs of every device. Its cell names no device."""

    kind = "build"
    report_type = Report
    needs_device = False

    suite: Suite
    commits: tuple[str, ...]
    """The commit to build; or the head and the base, to build the run's test merge."""
    of_base: bool = False
    """The commit is the run's base, whose failure to build does not stop the tests."""
    selection: Selection = Selection(everything=True)
    """The tests whose targets come first."""

    @property
    def requires(self) -> frozenset[str]:
        return super().requires | ({MERGE} if self.commits[1:] else set())

    @property
    def recipe(self) -> str:
        return build_recipe(self.suite, self.cell.variant)

    @property
    def version(self) -> str:
        return "+".join(self.commits)


def build_recipe(suite: Suite, variant: str) -> str:
    """Return a digest of all in the config that shapes a build."""
    steps = suite.model_dump(include={"type", "image", "setup", "python", "configure", "build", "build_dir"})
    chosen = suite.variants[variant]
    return digest(steps, suite.build_on, sorted(chosen.env.items()), sorted(chosen.features))


def _kind_of(spec: Any) -> str:
    """Tell a spec's kind. Protocol 1 names none, and knows a probe by its markers."""
    if isinstance(spec, dict):
        if "commits" in spec:
            return BuildSpec.kind
        return ProbeSpec.kind if spec.get("probes") else TestSpec.kind
    return str(spec.kind)


AnySpec = Annotated[
    Annotated[TestSpec, Tag(TestSpec.kind)]
    | Annotated[ProbeSpec, Tag(ProbeSpec.kind)]
    | Annotated[BuildSpec, Tag(BuildSpec.kind)],
    Discriminator(_kind_of),
]


class Hints(Record):
    """What earlier jobs on the same kind of device and driver have shown."""

    seconds: dict[str, float] = {}
    base_results: tuple[Result, ...] = ()
    """Results at this job's merge base, which need not be produced again."""
    failing_on_base: tuple[str, ...] = ()
    """Ids that failed on another commit of the base branch: if they pass now, ask the merge base."""
    flaky_on_base: tuple[Result, ...] = ()
    """The runs in which the base branch recently saw a test both fail and pass."""
    claims_fix: bool = False
    """The change says that it fixes something, so its passing tests may fail at the merge base."""
    distrust_caches: bool = False
    """A retest: even the first run gets empty kernel caches, and `base_results` are not used."""


class JobKey(NamedTuple):
    """Names a job within its run. Shards and retries of a job share its key."""

    kind: str
    cell: Cell
    commit: str


class NewJob(Record):
    """A job to be queued."""

    spec: AnySpec
    device: DeviceRule
    fingerprint: str = ""
    """Another commit's results for this job hold here too when this is equal and not empty."""
    commit: str | None = None
    """Default: the run's head."""
    needs: tuple[JobKey, ...] = ()
    """Jobs that must end without a problem before this one starts."""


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


class Job(Record):
    """A queued job, and how far it got."""

    id: int = 0
    spec: AnySpec
    rule: DeviceRule
    commit: str
    """The commit that its results are about."""
    needs: tuple[JobKey, ...] = ()
    """The jobs that it still waits for."""
    trusted: bool = True
    fingerprint: str = ""
    reused_from: str | None = None
    """The earlier commit at which it really ran."""
    state: JobState = JobState.QUEUED
    queued_at: float = 0
    deadline: float | None = None
    """When it gives up. Set only while no runner offers its device."""
    device: Device | None = None
    started_at: float | None = None
    ended_at: float | None = None
    report: AnyReport = AnyReport()

    @property
    def key(self) -> JobKey:
        return JobKey(self.spec.kind, self.spec.cell, self.commit)

    @property
    def unfinished(self) -> bool:
        return self.state in (JobState.QUEUED, JobState.RUNNING)

    @classmethod
    def queued(cls, new: NewJob, head: str, now: float, **fields: Any) -> Self:
        """Make the job that `new` asks for, in a run whose head is `head`."""
        given = {"spec": new.spec, "rule": new.device, "fingerprint": new.fingerprint, "needs": new.needs}
        return cls(**given, commit=new.commit or head, queued_at=now, **fields)

    @classmethod
    def among(cls, jobs: Iterable["Job"]) -> list[Self]:
        """Pick the jobs of this class's kind, each with its own type of report."""
        spec_type: Any = cls.model_fields["spec"].annotation
        return [
            cls(**{**dict(job), "report": spec_type.report_type.joined([job.report])})
            for job in jobs
            if isinstance(job.spec, spec_type)
        ]


class TestJob(Job):
    __test__ = False

    spec: TestSpec
    report: TestReport = TestReport()  # type: ignore[assignment]


class ProbeJob(Job):
    spec: ProbeSpec
    report: ProbeReport = ProbeReport()  # type: ignore[assignment]
