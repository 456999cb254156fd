"""Rank disabled tests by what a maintainer can act on, and fold them to fit a screen."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Generic, Literal, NamedTuple, Protocol, TypeVar

from kernelgate.disabled.blockers.state import BlockerStatus
from kernelgate.disabled.markers.forms import form_of
from kernelgate.model.markers import Marker


class Rank(StrEnum):
    """The sections of a listing, the most useful first."""

    CLEARED = "cleared"
    OFF = "off"
    COMMENTED_OUT = "commented_out"


class Entry(Protocol):
    """What ranking needs to know of something that is off."""

    @property
    def marker(self) -> Marker: ...

    @property
    def statuses(self) -> Sequence[BlockerStatus]: ...

    @property
    def cleared(self) -> bool: ...


E = TypeVar("E", bound=Entry)


class Shared(NamedTuple):
    """What the entries of a group have in common."""

    by: Literal["blocker", "file", "condition"]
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
        return Rank.CLEARED
    return Rank.COMMENTED_OUT if form_of(entry.marker).commented_out else Rank.OFF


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


def count_tests(entries: Iterable[Entry]) -> int:
    """Count each test once, however many markers it has. A marked class, file or folder counts as one."""
    return len({test for entry in entries for test in _tests_of(entry.marker)})


def _tests_of(marker: Marker) -> Iterable[tuple[str, str]]:
    # Lists for different devices name the same tests, while two source files can each have a `test_basic`.
    home = "" if form_of(marker).crosses_suites else marker.path
    return ((home, test) for test in marker.tests)


def _groups(rank: Rank, entries: list[E]) -> list[Group[E]]:
    """Put each entry in the largest group that it can join."""
    choices = [_choices(rank, entry) for entry in entries]
    sizes = Counter(shared for each in choices for shared in each)
    members: dict[Shared, list[E]] = defaultdict(list)
    for entry, each in zip(entries, choices, strict=True):
        members[max(each, key=sizes.__getitem__)].append(entry)
    groups = (Group(shared, found) for shared, found in members.items())
    return sorted(groups, key=lambda group: (-count_tests(group.entries), group.shared))


def _choices(rank: Rank, entry: Entry) -> list[Shared]:
    blockers = [Shared("blocker", status.blocker) for status in entry.statuses]
    if rank is Rank.CLEARED:
        return blockers
    condition = [Shared("condition", entry.marker.condition)] if entry.marker.condition else []
    return [*blockers, Shared("file", entry.marker.path), *condition]
