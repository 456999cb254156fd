"""What the tables of watched branches hold."""

from kernelgate.engine.branches.bisection import Trial
from kernelgate.engine.branches.misses import OnPull
from kernelgate.engine.branches.model import Branch
from kernelgate.model.jobs import Cell
from kernelgate.model.record import Record

BRANCH_ISSUE_TITLE = "Tests are failing on "
"""The branch's name follows."""


class WatchedBranch(Record):
    repository_id: int
    name: str
    state: Branch = Branch()
    learnt_from: str = ""
    """The last run and round that `state` has taken in."""
    full_run_id: int | None = None
    """The latest full run that got through its jobs."""
    trial: Trial | None = None
    """The step of a bisection that is under way."""
    issue_number: int | None = None
    issue_digest: str = ""


class Culprit(Record):
    """The commit that made some tests of a cell fail."""

    repository_id: int
    key: str
    branch: str
    commits: tuple[str, ...]
    """Several, if those between them could not be tested."""
    pull: int | None
    cell: Cell
    tests: dict[str, OnPull]
    found_at: float
    told: bool = False
    """Whether the comment on its pull request has it."""

    @property
    def missed(self) -> list[str]:
        return [test for test, fate in self.tests.items() if fate is OnPull.LEFT_OUT]


class Saving(Record):
    """The seconds in tests that a pull request's run took, and those that its selection saved."""

    run_id: int
    repository_id: int
    at: float
    used: float
    saved: float
