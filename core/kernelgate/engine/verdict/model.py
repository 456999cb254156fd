"""A verdict with all of its evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from kernelgate.model.jobs import Cell, Device, JobState
from kernelgate.model.results import Problem, Result, Status


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    INCOMPLETE = "incomplete"


class Blame(StrEnum):
    """Whose failure it is. `Outcome.blocks` says whether it fails the check."""

    NEW = "new"
    NO_BASELINE = "no_baseline"
    ALREADY_FAILING = "already_failing"
    FLAKY = "flaky"
    FIXED = "fixed"
    ENVIRONMENT = "environment"
    """The test cannot run here, with or without the change. That leaves the verdict incomplete."""


class ChangeKind(StrEnum):
    """How a test differs between the merge base and the head."""

    ADDED = "added"
    REMOVED = "removed"
    RENAMED = "renamed"
    DISABLED = "disabled"
    REENABLED = "reenabled"
    RESTORED = "restored"
    """Off at the merge base and running now, though the change removes no marker."""
    LOST = "lost"


@dataclass(frozen=True)
class Outcome:
    """What one test did in one cell."""

    cell: Cell
    device: Device | None
    result: Result
    """The first failure if there was one, and otherwise the first run."""
    path: str | None = None
    line: int | None = None
    blame: Blame | None = None
    head_runs: tuple[Status, ...] = ()
    base_runs: tuple[Status, ...] = ()
    blocks: bool = False
    """It fails the check. An old or flaky failure does too if `verdict.excuse` leaves its kind out."""
    explanation: str = ""
    """Plain sentences: how often it failed on each side, the earlier test it needs, why it has no excuse."""
    difference: str = ""
    """The first lines in which the failure differs from the base's, marked `-` (base) and `+` (head)."""
    retest_with: Sequence[str] = ()
    """The other tests that a retest must run too, for its pass to clear this failure."""


@dataclass(frozen=True)
class ChangedTest:
    cell: Cell
    id: str
    kind: ChangeKind
    detail: str = ""
    """The old id of a renamed test; for the others, the reason that the head gives."""
    failed_on_base: bool = False
    left_device: bool = False
    """It is lost though it still passes, as it has stopped using the device."""


@dataclass(frozen=True)
class CellVerdict:
    cell: Cell
    verdict: Verdict
    state: JobState
    """The least finished of its jobs' states."""
    required: bool
    devices: tuple[Device, ...]
    outcomes: tuple[Outcome, ...]
    """One for each planned test; `not_run` until its result arrives."""
    problems: tuple[Problem, ...]
    leaked: bool = False
    """A shard has left new state behind, and the tests have yet to run together."""
    lost: frozenset[str] = frozenset()
    """The ids of its lost tests."""
    reused_from: str | None = None
    """The earlier commit at which its tests really ran."""

    @property
    def unfinished(self) -> bool:
        return self.state in (JobState.QUEUED, JobState.RUNNING)


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    """`fail` for a blocking failure, a problem in the code or a lost test, even before `finished`."""
    finished: bool
    """No job is queued or running."""
    cells: tuple[CellVerdict, ...] = ()
    changes: tuple[ChangedTest, ...] = ()
    never_ran: tuple[str, ...] = ()
    """Affected tests that ran on no device."""
    unreached: tuple[str, ...] = ()
    """Changed kernels that no test is known to use."""
    gaps: tuple[str, ...] = ()
    """Why the verdict is not `pass` although nothing failed, a sentence each."""
    nothing_to_run: bool = False
    """The change itself disables or deletes every test that it affects."""
    notes: tuple[str, ...] = ()
    """What a reader should know though it does not block, a sentence each."""
    list_only: bool = False
    """No test ran, so `pass` says only that the listings show no lost test."""

    @property
    def outcomes(self) -> list[Outcome]:
        return [outcome for cell in self.cells for outcome in cell.outcomes]

    @property
    def blocking(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.blocks]

    @property
    def excused(self) -> list[Outcome]:
        return [outcome for outcome in self.blamed(Blame.ALREADY_FAILING, Blame.FLAKY) if not outcome.blocks]

    @property
    def lost_count(self) -> int:
        """Count the lost tests, each once, on however many devices and variants."""
        return len({(each.cell.suite, each.id) for each in self.changed(ChangeKind.LOST)})

    def blamed(self, *blames: Blame) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.blame in blames]

    def changed(self, *changes: ChangeKind) -> list[ChangedTest]:
        return [changed for changed in self.changes if changed.kind in changes]
