"""What the tables hold."""

from enum import StrEnum

from kernelgate.config.models import Config, DeviceRule
from kernelgate.disabled.blockers.state import BlockerStatus
from kernelgate.engine.plan.model import Plan
from kernelgate.model.jobs import AnySpec, Device, JobRun, JobState
from kernelgate.model.markers import Marker
from kernelgate.model.record import Record
from kernelgate.model.results import AnyReport, Status


class TaskKind(StrEnum):
    PULL = "pull"
    MERGE_GROUP = "merge_group"
    OPEN_PULLS = "open_pulls"
    TRACKING = "tracking"
    WORKFLOWS = "workflows"
    INSTALLATIONS = "installations"
    REDELIVERY = "redelivery"
    LEASES = "leases"
    RETENTION = "retention"


class Task(Record):
    """Something to look at again. Only one replica works on a task at a time."""

    kind: TaskKind
    repository_id: int = 0
    subject: str = ""
    """A pull request's number, or a merge group's commit."""


class Repo(Record):
    id: int
    installation_id: int
    full_name: str
    private: bool
    default_branch: str
    clone_url: str
    html_url: str
    active: bool = True


class Urgency(StrEnum):
    LOW = "low"
    NORMAL = "normal"
    HIGH = "high"
    BLOCKER = "blocker"


class Pull(Record):
    repository_id: int
    number: int
    title: str = ""
    author: str = ""
    open: bool = True
    draft: bool = False
    urgency: Urgency = Urgency.NORMAL
    label_choices: dict[str, bool] = {}
    """Labels that a person turned on or off, oldest choice first."""
    last_label_event: int = 0
    settled: str = ""
    """The pull request's version when everything about it was last published."""


class MergeGroup(Record):
    repository_id: int
    head_sha: str
    head_ref: str
    base_ref: str
    destroyed: bool


class Conclusion(StrEnum):
    """`neutral` and `skipped` are absent on purpose: they satisfy a required check."""

    SUCCESS = "success"
    FAILURE = "failure"
    ACTION_REQUIRED = "action_required"
    CANCELLED = "cancelled"
    TIMED_OUT = "timed_out"


class PlanError(Record):
    """Why a commit has no plan."""

    problem: str
    path: str | None = None
    line: int = 1
    on_base: bool = False


class Override(Record):
    by: str
    reason: str
    accepted: tuple[str, ...]


class PullNotes(Record):
    """The disabled tests that a pull request has to do with, as its head has them."""

    closes: tuple[str, ...]
    """The keys of the issues that it says it fixes."""
    awaiting: tuple[Marker, ...]
    """Blocked by one of those issues."""
    touched: tuple[Marker, ...]
    """With a blocker, in the files that it changes."""
    cleared: tuple[tuple[Marker, tuple[BlockerStatus, ...]], ...] = ()
    probed: bool = False


class Run(Record):
    """The testing of one commit."""

    id: int = 0
    kind: TaskKind
    repository_id: int
    subject: str
    head_sha: str
    base_ref: str
    base_sha: str | None
    """The merge base."""
    created_at: float
    config: Config
    """The commit's suites with the base branch's other settings."""
    plan: Plan = Plan()
    obstacle: PlanError | None = None
    notes: PullNotes | None = None
    claims_fix: bool = False
    """Its pull request says that it fixes something."""
    current: bool = True
    started: bool = False
    """Its jobs were queued."""
    paused: bool = False
    """Its pull request is closed or a draft."""
    round: int = 0
    """Goes up whenever more jobs are asked for."""
    approved_by: str | None = None
    override: Override | None = None
    conclusion: Conclusion | None = None
    headline: str = ""
    decided_at: float | None = None
    check_open: bool = False
    """A check on this commit may still be in progress."""

    @property
    def task(self) -> Task:
        return Task(kind=self.kind, repository_id=self.repository_id, subject=self.subject)


class Job(Record):
    id: int = 0
    run_id: int
    repository_id: int
    spec: AnySpec
    rule: DeviceRule
    trusted: bool
    idle: bool = False
    """Runs only while nothing else wants the device."""
    live: bool = True
    """False once a retest has replaced it."""
    state: JobState = JobState.QUEUED
    fingerprint: str = ""
    reused_from: str | None = None
    """The earlier commit whose results these are."""
    queued_at: float
    turn: float
    rank: float
    not_before: float = 0
    deadline: float | None = None
    """Set while no runner offers its device."""
    attempts: int = 0
    lease: str | None = None
    lease_until: float | None = None
    sequence: int = 0
    runner_id: int | None = None
    device_id: str | None = None
    device: Device | None = None
    started_at: float | None = None
    ended_at: float | None = None
    report: AnyReport = AnyReport()

    @property
    def unfinished(self) -> bool:
        return self.state in (JobState.QUEUED, JobState.RUNNING)

    @property
    def as_run(self) -> JobRun:
        return JobRun(
            spec=self.spec,
            state=self.state,
            required=self.rule.required,
            device=self.device,
            report=self.report,
        )


class Runner(Record):
    id: int
    name: str
    revoked: bool
    created_at: float
    job_id: int | None
    """A workflow run is a runner for this one job."""


class RunnerDevice(Record):
    runner_id: int
    device_id: str
    device: Device
    sandboxed: bool
    sickness: str | None
    seen_at: float
    previous_version: str | None = None
    version_since: float


class StoredCommand(Record):
    """One slash command, or one click on the check."""

    id: int = 0
    origin: str
    """Unique: the comment and the command's place in it, or the click's delivery."""
    kind: TaskKind
    repository_id: int
    subject: str
    comment_id: int | None = None
    head_sha: str | None = None
    """A click holds only for the commit whose check was clicked."""
    author: str
    name: str
    arguments: str
    written_at: float
    accepted: bool | None = None
    """None until it is decided."""
    reply: str = ""
    answered: bool = False


class PastResult(Record):
    run_id: int
    status: Status
    flaky: bool = False

    @property
    def word(self) -> str:
        return f"{self.run_id}:{self.status.value}{':flaky' * self.flaky}"


class TestHistory(Record):
    __test__ = False

    path: str | None = None
    seconds: float = 0
    results: str = ""
    """Each recent result's `word`, oldest first. As text, since every job rewrites all of them."""
    failing_on_base: bool = False

    @property
    def recent(self) -> tuple[PastResult, ...]:
        return tuple(
            PastResult(run_id=int(run_id), status=Status(status), flaky=bool(flaky))
            for run_id, status, *flaky in (word.split(":") for word in self.results.split())
        )


class CellHistory(Record):
    setup_seconds: float = 0
    """What a job spends outside its tests: fetching, building, listing."""
    tests: dict[str, TestHistory] = {}
