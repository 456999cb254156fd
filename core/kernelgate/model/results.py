"""What running tests produces."""

from collections.abc import Iterable
from enum import StrEnum
from itertools import chain
from typing import Any, Literal, Self

from kernelgate.model.record import Record
from kernelgate.model.recording import Recording


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    CRASHED = "crashed"
    TIMED_OUT = "timed_out"
    SKIPPED = "skipped"
    DISABLED = "disabled"
    EXPECTED_FAILURE = "expected_failure"
    UNEXPECTED_PASS = "unexpected_pass"
    NOT_RUN = "not_run"

    @property
    def is_failure(self) -> bool:
        return self in (Status.FAILED, Status.CRASHED, Status.TIMED_OUT, Status.UNEXPECTED_PASS)

    @property
    def is_off(self) -> bool:
        """The suite itself chose not to hold the code to this test."""
        return self in (Status.SKIPPED, Status.DISABLED, Status.EXPECTED_FAILURE)

    @property
    def ran(self) -> bool:
        """The test ran and its outcome counts."""
        return self is Status.PASSED or self.is_failure


CountedFor = Literal["test", "binary", "command"]


class ListedTest(Record):
    id: str
    path: str | None = None
    """The file that defines it, from the repository root."""
    line: int | None = None
    off: Status | None = None
    """Set when the listing alone shows that the test is skipped, disabled or expected to fail."""
    reason: str = ""
    tie: str = ""
    """Equal for the tests that the project wants run together. They stay in one job, and in one worker."""


class Result(Record):
    """One run of one test.

    A failure is excused by comparing its `message` and `log` with the base's, so they are its evidence.
    An adapter fills the fields down to `counted_for`; the job fills the rest.
    """

    id: str
    status: Status
    seconds: float = 0
    message: str = ""
    """The few lines that matter: the assertion, the compiler's error, the reason for a skip."""
    log: str = ""
    """For a failure: every failed check or subtest, and all that this test printed, but no other test.

    An adapter gives it whole, and the job clips it. One that comes with a `[...]` line is never excused.
    """
    in_setup: bool = False
    """It failed before the test's body began: an import, a fixture, a program that could not start."""
    retried: bool = False
    """It passed only when the project's own tool retried it. `message` and `log` show the failed try."""
    worker: int = 0
    """Which worker ran it, where several run at once and each keeps its process from test to test."""
    launches: dict[str, int] | None = None
    """How often each kernel was launched, or None if that cannot be seen."""
    counted_for: CountedFor | None = None
    """What `launches` covers: this test alone, or all that ran with it. None if nothing counted them."""
    digest: str = ""
    """A hash of a failure's whole evidence, less times and the like. Without one there is no excuse."""
    checks: str = ""
    """A hash of the source lines that a failure points to. It stands in for their numbers, which move."""
    order: str = ""
    """A hash of the ids of the tests that ran before it. A cached failure holds only for the same order."""
    alone: bool = False
    """It ran apart from the job's order, to see whether it needs an earlier test to fail."""
    cause: str = ""
    """On a run alone that passed: the earlier test after which it fails."""
    image: str = ""
    """The digest of the image in which it ran."""

    @property
    def passed_without_launch(self) -> bool:
        """Whether it passed, and a counter that was watching saw no kernel."""
        return self.status is Status.PASSED and self.counted_for is not None and not self.launches

    def launched_as_much_as(self, other: "Result") -> bool:
        """Return whether it launched kernels at least as often as `other` did."""
        return sum((self.launches or {}).values()) >= sum((other.launches or {}).values())


class Problem(Record):
    """Something wrong with a job as a whole, which no single test accounts for."""

    summary: str
    log: str = ""
    in_code: bool = True
    """True when the commit is at fault (a failed build); false when the machine is (a failed fetch)."""


class ProbeOutcome(StrEnum):
    PASSES = "passes"
    FAILS = "fails"
    FLAKY = "flaky"
    NOT_PROBED = "not_probed"


class ProbeResult(Record):
    path: str
    line: int
    test: str
    outcome: ProbeOutcome
    applies: bool = True
    """False when the marker switches nothing off on this device and variant."""
    runs: int = 0
    failures: int = 0
    seconds: float = 0
    message: str = ""


class Saving(Record):
    """What a record spared one job."""

    tests: int = 0
    seconds: float = 0
    """How long those tests took when they were recorded."""
    unfit: str = ""
    """Why no record could be used, so that the job ran the static selection."""


class Report(Record):
    """What a job of any kind found. A runner streams it in pieces."""

    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
    """What the reader should know of the job's environment."""

    @classmethod
    def joined(cls, pieces: Iterable["Report"]) -> Self:
        """Put pieces together in order, leaving out the fields of other kinds of report."""
        parts = list(pieces)
        fields: dict[str, Any] = {}
        for name, field in cls.model_fields.items():
            values = [getattr(part, name, field.default) for part in parts]
            fields[name] = any(values) if field.annotation is bool else tuple(chain.from_iterable(values))
        return cls(**fields)


class ProbeReport(Report):
    probes: tuple[ProbeResult, ...] = ()
    """In the order of the spec's markers."""


class TestReport(Report):
    __test__ = False

    planned: tuple[ListedTest, ...] = ()
    """The tests that the job selected at the head."""
    results: tuple[Result, ...] = ()
    """The first run of each planned test."""
    reruns: tuple[Result, ...] = ()
    """Further runs at the head."""
    compared: bool = False
    """Whether `base_planned` was filled."""
    base_planned: tuple[ListedTest, ...] = ()
    """The tests that the same selection gives at the merge base."""
    base_results: tuple[Result, ...] = ()
    base_problems: tuple[Problem, ...] = ()
    """Why the merge base could not be listed or run."""
    left_device: tuple[Result, ...] = ()
    """The merge base's results for the tests that launched kernels there, and launch none at the head."""
    launches_unchecked: tuple[str, ...] = ()
    """Tests that passed without a launch, and that could not be run at the merge base in time."""
    reenabled: tuple[str, ...] = ()
    """Planned tests that the change switches on here. Each must pass several times."""
    unmatched: tuple[str, ...] = ()
    """Selected paths and globs that match no test on either side, and ids that every variant filters out."""
    unreached: tuple[str, ...] = ()
    """Changed files that the build system links to no test."""
    widened: tuple[str, ...] = ()
    """Why the job went on to run the tests that were not selected."""
    leaked: tuple[str, ...] = ()
    """What a shard's tests left changed, unless they leave the same at the merge base."""
    installed: tuple[str, ...] = ()
    """Folders of Python packages for which the tests imported an installed copy, not the commit's."""
    savings: tuple[Saving, ...] = ()
    """One entry, if the spec has narrowings."""
    recordings: tuple[Recording, ...] = ()
    """One entry, if the spec asks for a record and the suite's type can make one."""


class AnyReport(TestReport, ProbeReport):
    """A report, or a piece of one, as it is read before its job's kind is known."""
