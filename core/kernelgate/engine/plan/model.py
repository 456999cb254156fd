"""Everything that is read from git for one commit. The verdict needs nothing else but the jobs' reports."""

from kernelgate.config.models import Excuse
from kernelgate.git.trees import FileChange
from kernelgate.model.jobs import NewJob, TestSpec
from kernelgate.model.markers import Marker, MarkerChange
from kernelgate.model.record import Record
from kernelgate.selection.model import Affected


class PlannedJob(NewJob):
    spec: TestSpec


class RemovedNames(Record):
    """The words that a change takes out of one file's code."""

    gone: tuple[str, ...] = ()
    fewer: tuple[str, ...] = ()
    """Still there, but less often."""


class Plan(Record):
    jobs: tuple[PlannedJob, ...] = ()
    affected: Affected = Affected()
    files: tuple[FileChange, ...] = ()
    marker_changes: tuple[MarkerChange, ...] = ()
    own_guards: tuple[Marker, ...] = ()
    """New marks of the project's own making. They count as markers on tests that then do not run."""
    restated: tuple[Marker, ...] = ()
    """Disabling markers that the change gives another blocker, or moves."""
    erased: dict[str, RemovedNames] = {}
    """By the file's path at the merge base. Tells a deleted test from a lost one."""
    has_base: bool = True
    excuse: tuple[Excuse, ...] = ("already_failing", "flaky")
    """The failures that do not block, given evidence: the config's `verdict.excuse`."""
    everything: bool = False
    """Every test was asked for, whatever the change affects."""
    notes: tuple[str, ...] = ()
    """What a reader should know of how the change is tested, a sentence each."""
    gaps: tuple[str, ...] = ()
    """What keeps the run from passing whatever its jobs find, a sentence each."""
