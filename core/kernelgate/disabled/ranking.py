"""Rank disabled tests by what a maintainer can act on, and fold them to fit a screen."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Generic, Literal, NamedTuple, Protocol, TypeVar

from kernelgate.disabled.blockers.state import BlockerStatus
from kernelgate.disabled.markers.forms import form_of
from kernelgate.model.markers import UNMARKED, Kind, Marker
from kernelgate.model.observations import Seen


class Rank(StrEnum):
    """The sections of a listing, the most useful first."""

    READY = "ready"
    CLEARED = "cleared"
    STILL_FAILING = "still_failing"
    PASSING = "passing"
    NOWHERE = "nowhere"
    WAITING = "waiting"
    UNTRACKED = "untracked"
    COMMENTED_OUT = "commented_out"
    GUARDED = "guarded"


TITLES = {
    Rank.READY: "Ready to re-enable",
    Rank.CLEARED: "Blocker cleared",
    Rank.STILL_FAILING: "Blocker cleared but still failing",
    Rank.PASSING: "Passing when probed",
    Rank.NOWHERE: "Running on no device",
    Rank.WAITING: "Waiting",
    Rank.UNTRACKED: "No blocker",
    Rank.COMMENTED_OUT: "Commented out",
    Rank.GUARDED: "Skipped by a guard",
}


class Probed(StrEnum):
    """What an entry's probes show, taken together."""

    UNKNOWN = "unknown"
    PASSES = "passes"
    FAILS = "fails"


class Entry(Protocol):
    """What ranking needs to know of something that is off."""

    @property
    def marker(self) -> Marker: ...

    @property
    def statuses(self) -> Sequence[BlockerStatus]: ...

    @property
    def cleared(self) -> bool: ...

    @property
    def probed(self) -> Probed: ...

    @property
    def seen(self) -> Seen: ...


E = TypeVar("E", bound=Entry)


class Shared(NamedTuple):
    """What the entries of a group have in common."""

    by: Literal["blocker", "file", "condition", "reason"]
    value: str


class Group(NamedTuple, Generic[E]):
    shared: Shared
    entries: list[E]


class Section(NamedTuple, Generic[E]):
    rank: Rank
    groups: list[Group[E]]
    """The groups to show, those with the most tests first."""
    hidden: list[E]
    """The entries for which there is no room."""

    @property
    def entries(self) -> list[E]:
        return [*(entry for group in self.groups for entry in group.entries), *self.hidden]


def rank_of(entry: Entry) -> Rank:
    if entry.cleared:
        return {Probed.PASSES: Rank.READY, Probed.FAILS: Rank.STILL_FAILING}.get(entry.probed, Rank.CLEARED)
    if entry.probed is Probed.PASSES:
        return Rank.PASSING
    if entry.seen.nowhere:
        return Rank.NOWHERE
    if entry.marker.kind is not Kind.DISABLED:
        return Rank.GUARDED
    if form_of(entry.marker).commented_out:
        return Rank.COMMENTED_OUT
    return Rank.WAITING if entry.statuses else Rank.UNTRACKED


def ranked(entries: Iterable[E]) -> dict[Rank, list[E]]:
    """Sort entries into the ranks that have any, the most useful first."""
    by_rank: dict[Rank, list[E]] = {rank: [] for rank in Rank}
    for entry in entries:
        by_rank[rank_of(entry)].append(entry)
    return {rank: found for rank, found in by_rank.items() if found}


def folded(entries: Iterable[E], room: int) -> list[Section[E]]:
    """Rank and group entries, keeping `room` groups in all. A higher rank is served first."""
    sections = [(rank, _groups(rank, found)) for rank, found in ranked(entries).items()]
    # Every section keeps a few groups, so that a long one above cannot push it off the screen.
    counts = [min(len(groups), room // (2 * len(sections))) for _, groups in sections]
    for index, (_, groups) in enumerate(sections):
        counts[index] = min(len(groups), counts[index] + room - sum(counts))
    return [
        Section(rank, groups[:count], [entry for group in groups[count:] for entry in group.entries])
        for (rank, groups), count in zip(sections, counts, strict=True)
    ]


def count_tests(entries: Iterable[Entry], rank: Rank | None = None) -> int:
    """Count each test once, however many markers it has. Under a rank, count those that it is about.

    A marked class, file or folder counts as one, unless a full run has shown its tests.
    """
    if rank is Rank.NOWHERE:
        return count_nowhere(entries)
    return len({test for entry in entries for test in _tests_of(entry)})


def count_nowhere(entries: Iterable[Entry]) -> int:
    return len({test for entry in entries for test in entry.seen.nowhere})


def location(marker: Marker) -> str:
    """Return a marker's file and line, or its suite where the test's tool names no file."""
    return f"{marker.path}:{marker.line}" if marker.line else marker.path or marker.subject


def _tests_of(entry: Entry) -> Iterable[tuple[str, str]]:
    marker = entry.marker
    if len(entry.seen.tests) >= len(marker.tests):
        return (("", test) for test in entry.seen.tests)
    # Lists for different devices name the same tests, while two source files can each have a `test_basic`.
    home = "" if form_of(marker).crosses_suites or marker.test == marker.path else marker.path
    return ((home, test) for test in marker.tests)


def _groups(rank: Rank, entries: list[E]) -> list[Group[E]]:
    """Put each entry in the largest group that it can join."""
    choices = [_choices(rank, entry) for entry in entries]
    sizes = Counter(shared for each in choices for shared in each)
    members: dict[Shared, list[E]] = defaultdict(list)
    for entry, each in zip(entries, choices, strict=True):
        members[max(each, key=sizes.__getitem__)].append(entry)
    groups = (Group(shared, found) for shared, found in members.items())
    return sorted(groups, key=lambda group: (-count_tests(group.entries, rank), group.shared))


def _choices(rank: Rank, entry: Entry) -> list[Shared]:
    blockers = [Shared("blocker", status.blocker) for status in entry.statuses]
    if rank in (Rank.READY, Rank.CLEARED, Rank.STILL_FAILING):
        return blockers
    marker = entry.marker
    reason = [Shared("reason", marker.reason)] if marker.form == UNMARKED and marker.reason else []
    condition = [Shared("condition", marker.condition)] if marker.condition else []
    return [*blockers, *reason, Shared("file", marker.path or marker.subject), *condition]
