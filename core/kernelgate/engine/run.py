"""A run: the testing of one commit, for a purpose."""

from enum import StrEnum

from kernelgate.config.models import Config
from kernelgate.engine.plan.model import Plan
from kernelgate.model.jobs import Cell
from kernelgate.model.protocol import TestMerge
from kernelgate.model.record import Record


class Purpose(StrEnum):
    CHANGE = "change"
    """A pull request, or a work tree."""
    MERGE_GROUP = "merge_group"
    PROBE = "probe"
    """Probing disabled tests, which has no verdict."""
    BRANCH = "branch"
    """A commit of a watched branch."""


class Conclusion(StrEnum):
    """A check's conclusion. `neutral` and `skipped` are absent on purpose: they satisfy a required check."""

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
    """A maintainer's acceptance of a run's findings."""

    by: str
    reason: str
    accepted: tuple[str, ...]


class Retested(Record):
    """A blocking failure that a maintainer asked to run again."""

    by: str
    cell: Cell
    id: str


class Run(Record):
    purpose: Purpose = Purpose.CHANGE
    head_sha: str
    base_sha: str | None = None
    """What the head is compared with: the tip that it was merged with, or else the merge base."""
    merge: TestMerge | None = None
    config: Config
    """The commit's suites with the base branch's other settings."""
    plan: Plan = Plan()
    plan_error: PlanError | None = None
    started: bool = False
    """Its planned jobs were queued."""
    paused: bool = False
    """Its pull request is closed or a draft."""
    round: int = 0
    """Goes up with each retest."""
    retested: tuple[Retested, ...] = ()
    approved_by: str | None = None
    override: Override | None = None
    conclusion: Conclusion | None = None
    """As last published, like `headline` and `decided_at`."""
    headline: str = ""
    decided_at: float | None = None
