"""A repository's markers, each with its blockers' states and its age."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import NamedTuple

from kernelgate.disabled.blockers.parse import DriverVersion, parse_blocker
from kernelgate.disabled.blockers.state import BlockerStatus
from kernelgate.disabled.blockers.statuses import BlockerContext, blocker_statuses, is_cleared, references_of
from kernelgate.disabled.markers.changes import marker_changes
from kernelgate.disabled.markers.scan import ScanSettings, scan
from kernelgate.disabled.ranking import Probed
from kernelgate.model.markers import UNMARKED, Kind, LeftOut, Marker
from kernelgate.model.observations import Coverage, Seen
from kernelgate_cli.disabled import github
from kernelgate_cli.disabled.ages import written_on
from kernelgate_cli.disabled.kept_probes import kept_probes, probe_key
from kernelgate_cli.disabled.observations import with_observation
from kernelgate_cli.project import Project


class Row(NamedTuple):
    marker: Marker
    change: str | None
    statuses: tuple[BlockerStatus, ...]
    since: date | None
    seen: Seen = Seen()
    probed: Probed = Probed.UNKNOWN

    @property
    def cleared(self) -> bool:
        return self.change != "removed" and is_cleared(self.marker, self.statuses)


@dataclass(frozen=True)
class Listing:
    rows: list[Row]
    left_out: tuple[LeftOut, ...]
    today: date
    of_change: bool
    coverage: Coverage | None = None
    """None when it rests on markers alone."""


def list_markers(
    project: Project,
    settings: ScanSettings,
    *,
    ask_github: bool,
    ask_drivers: bool,
    age_seconds: float,
    token: str = "",
) -> Listing:
    found: list[tuple[Marker, str | None]]
    seen: dict[Marker, Seen] = {}
    coverage = None
    if change := project.change:
        found = [(changed.marker, changed.change) for changed in marker_changes(change, settings)]
        scanned = scan(change.head, settings, change.paths)
    else:
        scanned = scan(project.head, settings)
        seen, coverage = with_observation(project, scanned.markers, settings)
        found = [(marker, None) for marker in seen]
    disables = [(marker, how) for marker, how in found if marker.kind is Kind.DISABLED]
    written = (marker for marker, how in disables if how != "removed" and marker.form != UNMARKED)
    ages = written_on(project.head, written, age_seconds)
    removed = (marker for marker, how in disables if how == "removed")
    old_ages = written_on(change.base, removed, age_seconds) if change else {}
    facts = _facts(project, [marker for marker, _ in disables], ask_github, ask_drivers, token)
    probed = {} if change else kept_probes(project)
    rows = []
    for marker, how in found:
        dates = {} if marker.form == UNMARKED else old_ages if how == "removed" else ages
        since = dates.get((marker.path, marker.line))
        known = (blocker_statuses(marker, facts), since) if marker.kind is Kind.DISABLED else ((), None)
        row = Row(marker, how, *known, seen.get(marker, Seen()))
        if probed:
            from kernelgate.disabled.observed import with_seen  # Slow to import.

            row = row._replace(probed=probed.get(probe_key(with_seen(marker, row.seen)), Probed.UNKNOWN))
        rows.append(row)
    return Listing(rows, scanned.left_out, facts.today, change is not None, coverage)


def _facts(
    project: Project, markers: Sequence[Marker], ask_github: bool, ask_drivers: bool, token: str
) -> BlockerContext:
    today = datetime.now(UTC).date()
    references = github.look_up(references_of(markers), token) if ask_github else {}
    blockers = (parse_blocker(text) for marker in markers for text in marker.blockers)
    if not (ask_drivers and any(isinstance(blocker, DriverVersion) for blocker in blockers)):
        return BlockerContext(today, references)
    from kernelgate_runner import settings  # Slow to import.
    from kernelgate_runner.devices import discovery as devices

    suites = project.optional_config.suites.values() if project.optional_config else ()
    variants = [variant.features for suite in suites for variant in suite.variants.values()]
    here = [local.device for local in devices.find_devices(settings.load(None))]
    return BlockerContext(today, references, here, variants)
