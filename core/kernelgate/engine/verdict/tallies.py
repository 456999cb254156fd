"""Count results in words that agree with the headline."""

from collections import Counter
from collections.abc import Collection, Iterable

from kernelgate.engine.verdict.model import Blame, CellVerdict, Outcome
from kernelgate.model.jobs import JobState
from kernelgate.model.results import Status

_NOT_BLOCKING = {
    Blame.ALREADY_FAILING: "already failing on base",
    Blame.FLAKY: "flaky",
    Blame.ENVIRONMENT: "unable to run here",
}
_WORDS = {status: status.replace("_", " ") for status in Status}
_ORDER = [
    "lost",
    *(words for status, words in _WORDS.items() if status.is_failure),
    *_NOT_BLOCKING.values(),
    *(words for status, words in _WORDS.items() if not status.is_failure),
]
_STATES = {
    JobState.QUEUED: "queued",
    JobState.RUNNING: "running",
    JobState.NO_DEVICE: "no runner",
    JobState.ABANDONED: "runners kept failing",
    JobState.CANCELLED: "cancelled",
}


def describe_cell(cell: CellVerdict) -> str:
    """Say how far a cell's jobs have got, and count what they found."""
    known = (o for o in cell.outcomes if not (cell.unfinished and o.result.status is Status.NOT_RUN))
    return ", ".join(filter(None, (_STATES.get(cell.state), tally(known, cell.lost)))) or "nothing ran"


def tally(outcomes: Iterable[Outcome], lost: Collection[str] = ()) -> str:
    """Count outcomes, the worst first. Only a failure that blocks is called one, as in the headline."""
    counts = Counter(_kind(outcome) for outcome in outcomes if outcome.result.id not in lost)
    counts["lost"] = len(lost)
    return ", ".join(f"{counts[words]:,} {words}" for words in _ORDER if counts[words])


def _kind(outcome: Outcome) -> str:
    if outcome.blame and outcome.blame in _NOT_BLOCKING and not outcome.blocks:
        return _NOT_BLOCKING[outcome.blame]
    return _WORDS[outcome.result.status]
