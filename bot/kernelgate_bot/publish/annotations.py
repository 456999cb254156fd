"""Remarks on lines of a change, for the bot's check and for a job in GitHub Actions."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from kernelgate.disabled.markers.hints import tracker_hint
from kernelgate.engine.run import Run
from kernelgate.engine.state import RunState

Level = Literal["failure", "warning", "notice"]


class Annotation(NamedTuple):
    level: Level
    title: str
    message: str
    path: str | None = None
    line: int | None = None
    end_line: int | None = None


def plan_annotations(state: RunState[Run]) -> Iterator[Annotation]:
    """Yield the config's mistake, and each new disable that names no blocker."""
    error = state.run.plan_error
    if error and error.path and not error.on_base:
        yield Annotation("failure", "Config mistake", error.problem, error.path, error.line, error.line)
    level: Level = "failure" if state.untracked_blocks else "warning"
    for marker in state.untracked:
        advice = f"Say what this waits for, so that it can be re-enabled. Add: {tracker_hint(marker)}"
        yield Annotation(
            level, "Disabled without a blocker", advice, marker.path, marker.line, marker.end_line
        )
