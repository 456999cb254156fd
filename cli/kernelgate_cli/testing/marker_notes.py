"""The disabled tests in the files that a change touches: new ones, and those whose blocker has cleared."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from kernelgate.disabled.blockers.state import BlockerStatus, State
from kernelgate.disabled.blockers.statuses import BlockerContext, blocker_statuses, is_cleared, references_of
from kernelgate.disabled.markers.scan import scan
from kernelgate.engine.run import Run
from kernelgate.engine.state import RunState
from kernelgate.model.markers import Kind, Marker
from kernelgate_cli.disabled import github
from kernelgate_cli.project import Project


@dataclass(frozen=True)
class MarkerNotes:
    added: Sequence[Marker] = ()
    cleared: Sequence[tuple[Marker, Sequence[BlockerStatus]]] = ()
    notes: Sequence[str] = ()

    def as_json(self) -> dict[str, object]:
        def row(marker: Marker) -> dict[str, object]:
            return {
                "path": marker.path,
                "line": marker.line,
                "test": marker.test,
                "blockers": marker.blockers,
            }

        return {"disables": [row(m) for m in self.added], "cleared": [row(m) for m, _ in self.cleared]}


def read_marker_notes(project: Project, state: RunState[Run], token: str = "") -> MarkerNotes:
    """Scan the changed files, and ask GitHub about the issues that their markers wait for."""
    if project.change is None:
        return MarkerNotes()
    settings = github.scan_settings(project, None, state.run.config)
    scanned = scan(project.head, settings, project.change.paths).markers
    markers = [marker for marker in scanned if marker.kind is Kind.DISABLED and marker.blockers]
    facts = BlockerContext(datetime.now(UTC).date(), github.look_up(references_of(markers), token))
    found = [(marker, blocker_statuses(marker, facts)) for marker in markers]
    notes = unread_notes(status for _, statuses in found for status in statuses)
    cleared = [(marker, statuses) for marker, statuses in found if is_cleared(marker, statuses)]
    return MarkerNotes(state.markers("added"), cleared, notes)


def unread_notes(statuses: Iterable[BlockerStatus]) -> list[str]:
    """Return a note that names the blockers that could not be read, if there are any."""
    unread = ", ".join(sorted({status.blocker for status in statuses if status.state is State.UNREADABLE}))
    return [f"These blockers could not be read, and may have cleared: {unread}."] if unread else []
