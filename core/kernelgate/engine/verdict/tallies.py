"""Count results in words that agree with the headline."""

from collections import Counter
from collections.abc import Iterable

from kernelgate.engine.verdict.model import Blame, Outcome
from kernelgate.model.results import Status

_NOT_BLOCKING = {
    Blame.ALREADY_FAILING: "already failing on base",
    Blame.FLAKY: "flaky",
    Blame.ENVIRONMENT: "unable to run here",
}
_WORDS = {status: status.replace("_", " ") for status in Status}
_ORDER = [
    *(words for status, words in _WORDS.items() if status.is_failure),
    *_NOT_BLOCKING.values(),
    *(words for status, words in _WORDS.items() if not status.is_failure),
]


def tally(outcomes: Iterable[Outcome]) -> str:
    """Count outcomes, the worst first. Only a failure that blocks is called one, as in the headline."""
    counts = Counter(map(_kind, outcomes))
    return ", ".join(f"{counts[words]:,} {words}" for words in _ORDER if counts[words])


def _kind(outcome: Outcome) -> str:
    if outcome.blame and outcome.blame in _NOT_BLOCKING and not outcome.blocks:
        return _NOT_BLOCKING[outcome.blame]
    return _WORDS[outcome.result.status]
