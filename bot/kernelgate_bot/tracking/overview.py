"""The one view of a repository's disabled tests, which the tracking issue and the dashboard both show."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from kernelgate.disabled.blockers.state import BlockerStatus
from kernelgate.disabled.ranking import (
    TITLES,
    Rank,
    Shared,
    count_nowhere,
    count_tests,
    folded,
    ranked,
)
from kernelgate.model.markers import Kind
from kernelgate_bot.store.tracking_rows import Offer, Stage, TrackedMarker
from kernelgate_bot.tracking.offers import offer_key

SCREEN_ENTRIES = 30


@dataclass(frozen=True)
class Group:
    entries: list[TrackedMarker]
    tests: int
    statuses: tuple[BlockerStatus, ...] = ()
    """The blockers that head it."""
    shared: Shared | None = None
    """Set when it is folded."""

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(each.marker.path for each in self.entries))


@dataclass(frozen=True)
class Section:
    rank: Rank
    tests: int
    groups: list[Group]
    hidden: int = 0
    """The number of tests for which there is no room."""

    @property
    def title(self) -> str:
        return TITLES[self.rank]


@dataclass(frozen=True)
class Overview:
    entries: Sequence[TrackedMarker]
    offers: Sequence[Offer] = ()

    @cached_property
    def disabled(self) -> int:
        return count_tests(each for each in self.entries if each.marker.kind is Kind.DISABLED)

    @cached_property
    def nowhere(self) -> int:
        return count_nowhere(self.entries)

    @property
    def is_long(self) -> bool:
        return len(self.entries) > SCREEN_ENTRIES

    def on_one_screen(self) -> list[Section]:
        if not self.is_long:
            return self.in_full(self.in_order())
        return [
            Section(
                section.rank,
                count_tests(section.entries, section.rank),
                [_folded(section.rank, *group) for group in section.groups],
                count_tests(section.hidden, section.rank),
            )
            for section in folded(self.entries, SCREEN_ENTRIES)
        ]

    def in_order(self) -> list[TrackedMarker]:
        """Return the entries by rank. Those with the same blockers stay together, oldest first."""
        oldest_first = sorted(self.entries, key=lambda each: each.first_seen)
        groups = (group for found in ranked(oldest_first).values() for group in _by_blockers(found).values())
        return [each for group in groups for each in group]

    def in_full(self, some: Iterable[TrackedMarker]) -> list[Section]:
        """Return the sections of some entries. Each section's count is of all entries."""
        whole = ranked(self.entries)
        return [
            Section(
                rank,
                count_tests(whole[rank], rank),
                [Group(alike, count_tests(alike, rank), key) for key, alike in _by_blockers(found).items()],
            )
            for rank, found in ranked(some).items()
        ]

    def offers_of(self, entries: Iterable[TrackedMarker]) -> list[Offer]:
        """Return the pull requests, open or declined, that re-enable any of these."""
        found = {}
        for each in entries if self._opened else ():
            if offer := self._opened.get(offer_key(each.marker)):
                # A declined one stands for its whole blocker, and the first release kept no keys.
                implied = each.stage is Stage.READY and (offer.declined or not offer.markers)
                if implied or each.key in offer.markers:
                    found[offer.key] = offer
        return list(found.values())

    @cached_property
    def _opened(self) -> dict[str, Offer]:
        return {offer.key: offer for offer in self.offers if offer.number}


def _folded(rank: Rank, shared: Shared, entries: list[TrackedMarker]) -> Group:
    named = tuple(each for each in entries[0].statuses if shared == ("blocker", each.blocker))
    return Group(entries, count_tests(entries, rank), named, shared)


def _by_blockers(entries: Iterable[TrackedMarker]) -> dict[tuple[BlockerStatus, ...], list[TrackedMarker]]:
    groups = defaultdict(list)
    for each in entries:
        groups[each.statuses].append(each)
    return dict(sorted(groups.items(), key=lambda group: not group[0]))
