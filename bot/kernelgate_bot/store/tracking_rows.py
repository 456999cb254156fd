"""The rows that track disabled tests. Changing their fields needs a migration."""

from enum import StrEnum

from kernelgate.config.models import Config
from kernelgate.disabled.blockers.state import BlockerStatus
from kernelgate.disabled.blockers.statuses import is_cleared
from kernelgate.disabled.ranking import Probed
from kernelgate.model.jobs import Cell, Device
from kernelgate.model.markers import LeftOut, Marker
from kernelgate.model.observations import Coverage, Observation, Seen
from kernelgate.model.record import Record
from kernelgate.model.results import ProbeResult
from kernelgate_bot.store.rows import Repo


class Row(Record):
    repository_id: int


class Tracker(Row):
    """The last scan, and the tracking issue."""

    repo: Repo
    """The repository as it was at that scan."""
    head_sha: str
    config: Config
    left_out: tuple[LeftOut, ...] = ()
    issue_number: int | None = None
    issue_digest: str = ""
    issue_written_at: float = 0
    observed_at: float = 0
    """The `Observed.at` that the last scan knew of."""
    coverage: Coverage | None = None
    """The full run that it was joined with. None when it rests on markers alone."""


class Observed(Row):
    """What the default branch's latest full run saw off, less what later runs saw running."""

    branch: str
    at: float
    observation: Observation


class Stage(StrEnum):
    READY = "ready"
    CLEARED = "cleared"
    """Its blockers are gone, and it still fails or has not been shown to pass."""
    WAITING = "waiting"
    UNTRACKED = "untracked"
    GUARD = "guard"
    """It is no disable, but a full run saw it skip a test."""


class TrackedMarker(Row):
    key: str
    """An id that stays the same when lines move, or the marker's condition or blockers change."""
    marker: Marker
    blob: str
    first_seen: float
    changed_at: float
    """When its file or the suites last changed."""
    statuses: tuple[BlockerStatus, ...] = ()
    """One for each of `marker.blockers`."""
    cleared_at: float | None = None
    stage: Stage
    finding: str = ""
    """What its probes show, in plain text that quotes runners. Empty while the first is awaited."""
    probed: Probed = Probed.UNKNOWN
    seen: Seen = Seen()

    @property
    def cleared(self) -> bool:
        return is_cleared(self.marker, self.statuses)


class Blocker(Row):
    """An issue or a pull request that a marker names, as far as this repository may know it."""

    key: str
    status: BlockerStatus
    answered_by: str = ""
    """The key of the issue at the end of its transfers and duplicates."""
    checked_at: float = 0
    tried_at: float = 0
    close_seen: bool = False
    """Whether it closed while the bot was watching."""
    notice_digest: str = ""


class Probe(Row):
    """A marker's latest result in one suite and variant, on one kind of device."""

    marker_key: str
    place: str
    cell: Cell
    device: Device | None
    result: ProbeResult
    head_sha: str
    as_of: float
    """When that commit was the tip."""
    asked_at: float
    ended_at: float


class Offer(Row):
    """The pull requests that re-enable the tests of one blocker."""

    key: str
    number: int | None = None
    digest: str = ""
    """The digest of the change that was last dealt with."""
    commits: tuple[str, ...] = ()
    """The commits that the bot pushed. No other is ever overwritten."""
    declined: bool = False
    markers: tuple[str, ...] = ()
    """The keys of the markers that its pull request changes."""


class Count(Row):
    at: float
    disabled: int


class News(Record):
    """A webhook's notice that an issue or a pull request changed state."""

    key: str
    at: float
    closed: bool
