"""Everything that is read from git for one commit. The verdict needs nothing else but the jobs' reports."""

from typing import Annotated, Literal

from pydantic import AfterValidator

from kernelgate.config.models import Excuse
from kernelgate.engine.plan.file_names import escaped
from kernelgate.frameworks.definitions import Definitions
from kernelgate.git.trees import FileChange
from kernelgate.model.jobs import Cell, NewJob, TestSpec
from kernelgate.model.markers import Marker, MarkerChange
from kernelgate.model.record import Record
from kernelgate.selection.model import Affected


class Pin(Record):
    """A driver on which a cell has failed."""

    feature: str
    """One that only that model of device has, with that driver."""
    tests: tuple[str, ...] = ()
    """The tests that must pass there."""


class PlannedJob(NewJob):
    spec: TestSpec
    pins: tuple[Pin, ...] = ()

    def pinned_jobs(self) -> list["PlannedJob"]:
        """Return the jobs to queue: the whole job for the first pin, and its own tests for each other."""
        jobs: list[PlannedJob] = []
        for pin in self.pins:
            rule = self.device.model_copy(update={"match": f"({self.device.match}) && {pin.feature}"})
            spec = self.spec.model_copy(update={"only": pin.tests}) if jobs else self.spec
            jobs.append(self.model_copy(update={"spec": spec, "device": rule, "pins": ()}))
        return jobs or [self]


WHOLE_CELL = ""
"""Stands for a test's id where a suite could not be built or run."""


class MustPass(Record):
    """Tests that failed on an earlier commit of a watched branch. No run of it passes until they have."""

    cell: Cell
    tests: tuple[str, ...]
    since: str
    driver: str | None = None
    """The feature of the model of device, and the driver, on which a pass counts. None for any."""


class Kept(Record):
    """Tests that are known to fail, so that no record may leave them out."""

    cell: Cell
    failing: tuple[str, ...]
    tests: tuple[str, ...] | None
    """Those, with the earlier tests that their failures may need. None for the whole cell."""
    because_of: Literal["branch", "change"]
    """Whether they fail on the watched branch, or failed on an earlier commit of the pull request."""


class Plan(Record):
    jobs: tuple[PlannedJob, ...] = ()
    affected: Affected = Affected()
    files: Annotated[tuple[FileChange, ...], AfterValidator(escaped)] = ()
    marker_changes: tuple[MarkerChange, ...] = ()
    own_guards: tuple[Marker, ...] = ()
    """New marks of the project's own making. They count as markers on tests that then do not run."""
    restated: tuple[Marker, ...] = ()
    """Disabling markers that the change gives another blocker, or moves."""
    definitions: Definitions = Definitions()
    """Tells a deleted test from a lost one."""
    has_base: bool = True
    excuse: tuple[Excuse, ...] = ("already_failing", "flaky")
    """The failures that do not block, given evidence: the config's `verdict.excuse`."""
    must_pass: tuple[MustPass, ...] = ()
    kept: tuple[Kept, ...] = ()
    everything: bool = False
    """Every test was asked for, whatever the change affects."""
    list_only: bool = False
    """Its jobs list the tests of both sides, and run none."""
    left_out: tuple[str, ...] = ()
    """The affected suites that have no job, because only others were asked for."""
    notes: tuple[str, ...] = ()
    """What a reader should know of how the change is tested, a sentence each."""
    gaps: tuple[str, ...] = ()
    """What keeps the run from passing whatever its jobs find, a sentence each."""
