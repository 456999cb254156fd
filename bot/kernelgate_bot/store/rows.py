"""What the tables hold."""

from enum import StrEnum

from pydantic import AliasChoices, Field

from kernelgate.disabled.blockers.state import BlockerStatus
from kernelgate.engine.fleet import FleetDevice
from kernelgate.engine.run import PlanError, Run
from kernelgate.model.files import FileKind
from kernelgate.model.jobs import Job
from kernelgate.model.markers import Marker
from kernelgate.model.record import Record
from kernelgate.model.results import Status


class TaskKind(StrEnum):
    PULL = "pull"
    MERGE_GROUP = "merge_group"
    BRANCH = "branch"
    BISECTION = "bisection"
    OPEN_PULLS = "open_pulls"
    TRACKING = "tracking"
    WORKFLOWS = "workflows"
    INSTALLATIONS = "installations"
    REDELIVERY = "redelivery"
    LEASES = "leases"
    RETENTION = "retention"

    @property
    def has_check(self) -> bool:
        """Whether its runs have a say in their commit's check."""
        return self in (TaskKind.PULL, TaskKind.MERGE_GROUP, TaskKind.BRANCH)


class Task(Record):
    """Something to look at again. Only one replica works on a task at a time."""

    kind: TaskKind
    repository_id: int = 0
    subject: str = ""
    """A pull request's number, a merge group's commit, or a branch's name."""

    @property
    def task(self) -> "Task":
        """Return the task alone, without the fields that a subclass adds."""
        return Task(kind=self.kind, repository_id=self.repository_id, subject=self.subject)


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


class NextStep(StrEnum):
    """What moves a run on."""

    READY_FOR_REVIEW = "ready_for_review"
    WAIT = "wait"
    APPROVE = "approve"
    FIX = "fix"
    FIX_BASE = "fix_base"
    FIX_OR_RETEST = "fix_or_retest"
    NAME_BLOCKER = "name_blocker"
    OVERRIDE = "override"
    ADD_RUNNER = "add_runner"
    FIX_ENVIRONMENT = "fix_environment"
    RETEST = "retest"
    SEE_LOG = "see_log"
    """The bot itself keeps failing on the pull request."""
    NOTHING = "nothing"


class Progress(Record):
    """A run as last judged, in brief. Judging every open pull request for each page would be too slow."""

    run_id: int = 0
    step: NextStep
    failed: int = 0
    lost: int = 0
    """This and `failed` count each test once, on however many devices."""
    broken: int = 0
    """The number of suites that could not be built or run."""
    devices: tuple[str, ...] = ()
    """Where any of that happened."""


class Pull(Record):
    repository_id: int
    number: int
    title: str = ""
    author: str = ""
    open: bool = True
    merged: bool = False
    draft: bool = False
    urgency: Urgency = Urgency.NORMAL
    labels: tuple[str, ...] = ()
    progress: Progress | None = None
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


class StoredRun(Run, Task):
    """A run, with the task that it belongs to."""

    id: int = 0
    base_ref: str
    plan_error: PlanError | None = Field(None, validation_alias=AliasChoices("plan_error", "obstacle"))
    created_at: float
    notes: PullNotes | None = None
    claims_fix: bool = False
    """Whether its pull request says that it fixes something."""
    current: bool = True
    check_open: bool = False
    """Whether a check on this commit may still be in progress."""


class StoredJob(Job):
    """A job, with its place in the queue and its lease."""

    run_id: int
    repository_id: int
    live: bool = True
    """False once a retest has replaced it."""
    turn: float = 0
    rank: float = 0
    not_before: float = 0
    attempts: int = 0
    lease: str | None = None
    lease_until: float | None = None
    sequence: int = 0
    runner_id: int | None = None
    device_id: str | None = None


class StoredFile(Record):
    """A file that a job left. Jobs that may read its scope can fetch it."""

    id: int = 0
    repository_id: int
    job_id: int
    scope: str
    kind: FileKind
    name: str
    """A build's recipe, or an artifact's path."""
    version: str
    """The commit, or commits, that it was made from."""
    digest: str
    size: int
    used_at: float


class Runner(Record):
    id: int
    name: str
    revoked: bool
    created_at: float
    job_id: int | None
    """The one job that it may take, if it is a workflow run."""


class RunnerDevice(FleetDevice):
    runner_id: int
    device_id: str
    health_error: str | None = Field(None, validation_alias=AliasChoices("health_error", "sickness"))


class StoredCommand(Task):
    """One slash command, or one click on the check."""

    id: int = 0
    origin: str
    """Unique: the comment and the command's place in it, or the click's delivery."""
    comment_id: int | None = None
    head_sha: str | None = None
    """For a click, the commit whose check was clicked. It holds for no other."""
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
    tie: str = ""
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
