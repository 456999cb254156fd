"""A run's results as a grid: a row for each test, a column for each device and variant."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from kernelgate.engine.verdict.model import Blame, ChangedTest, ChangeKind, Judgement, Outcome
from kernelgate.model.jobs import JobState
from kernelgate.model.results import Status
from kernelgate_bot.web.filters import Filter


class Group(StrEnum):
    """The kinds of result in the grid, worst first."""

    FAILING = "failing"
    LOST = "lost"
    EXCUSED = "excused"
    """Flaky, or already failing on the base."""
    NOT_RUN = "not_run"
    PASSED = "passed"
    OFF = "off"
    PENDING = "pending"


_RANK = {group: rank for rank, group in enumerate(Group)}
_USUAL = {status: Group.OFF for status in Status if status.is_off} | {Status.PASSED: Group.PASSED}


class Column(NamedTuple):
    device: str
    variant: str


class Entry(NamedTuple):
    group: Group
    outcome: Outcome | None
    """None for a test that the head no longer lists."""
    change: ChangedTest | None = None
    awaits_base: bool = False
    """It has failed, and its job may still run it on the base."""

    @property
    def word(self) -> str:
        if self.outcome and self.group not in (Group.LOST, Group.PENDING):
            return self.outcome.result.status.replace("_", " ")
        return self.change.kind if self.change and self.group is not Group.PENDING else self.group


class Row(NamedTuple):
    suite: str
    id: str
    entries: dict[Column, Entry]

    @property
    def key(self) -> str:
        """Return a short key for the test's URL, since its id can be too long."""
        return hashlib.sha256(ascii((self.suite, self.id)).encode()).hexdigest()[:20]

    @property
    def worst(self) -> Column:
        return min(self.entries, key=lambda column: _RANK[self.entries[column].group])

    @property
    def groups(self) -> set[Group]:
        """Return what the test counts as. It has passed only if it did so wherever it is not off."""
        groups = {entry.group for entry in self.entries.values()}
        return groups if groups <= {Group.PASSED, Group.OFF} else groups - {Group.PASSED}

    def first_in(self, group: str) -> Column:
        """Return the first column with a result of this group, or else the worst."""
        return next((column for column, entry in self.entries.items() if entry.group == group), self.worst)


@dataclass(frozen=True)
class Grid:
    columns: list[Column]
    rows: list[Row]

    @cached_property
    def by_key(self) -> dict[str, Row]:
        return {row.key: row for row in self.rows}

    @cached_property
    def results(self) -> int:
        return sum(len(row.entries) for row in self.rows)

    @cached_property
    def counts(self) -> dict[Group, int]:
        """Count the tests of each group: the rows that `showing` it leaves."""
        counts = Counter(group for row in self.rows for group in row.groups)
        return {group: counts[group] for group in Group if counts[group]}

    @property
    def choices(self) -> dict[str, list[str]]:
        """Return the values that each field of a filter can have here."""
        return {
            "show": list(Group),
            "device": list(dict.fromkeys(column.device for column in self.columns)),
            "variant": list(dict.fromkeys(column.variant for column in self.columns)),
        }

    def narrowed(self, wanted: Filter) -> "Grid":
        """Keep the wanted names, devices and variants, whatever their results."""
        columns = [column for column in self.columns if wanted.admits(*column)]
        rows, words = self.rows, set(wanted.q.casefold().split()[:20])
        if words:
            names = (f"{row.suite} {row.id}".casefold() for row in rows)
            rows = [row for row, name in zip(rows, names, strict=True) if all(word in name for word in words)]
        if columns != self.columns:
            cut = (
                row._replace(entries={c: row.entries[c] for c in columns if c in row.entries}) for row in rows
            )
            rows = _worst_first(row for row in cut if row.entries)
        return self if rows is self.rows else Grid(columns, rows)

    def showing(self, group: str) -> list[Row]:
        return [row for row in self.rows if group in row.groups] if group else self.rows


def _worst_first(rows: Iterable[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: min([_RANK[entry.group] for entry in row.entries.values()]))


def _unusual_group(outcome: Outcome, state: JobState) -> Group:
    if outcome.result.status.is_failure or outcome.blocks:
        return Group.FAILING if outcome.blocks or outcome.blame is Blame.ENVIRONMENT else Group.EXCUSED
    return Group.PENDING if state in (JobState.QUEUED, JobState.RUNNING) else Group.NOT_RUN


def grid_of(judgement: Judgement) -> Grid:
    tests: dict[tuple[str, str], dict[Column, Entry]] = {}
    columns: dict[Column, None] = {}
    for each in judgement.cells:
        suite, column = each.cell.suite, Column(*each.cell[1:])
        columns[column] = None
        for outcome in each.outcomes:
            group = _USUAL.get(outcome.result.status) or _unusual_group(outcome, each.state)
            awaits_base = outcome.blame is Blame.NO_BASELINE and each.unfinished
            tests.setdefault((suite, outcome.result.id), {})[column] = Entry(
                group, outcome, None, awaits_base
            )
    for change in judgement.changes:
        entries = tests.setdefault((change.cell.suite, change.id), {})
        column = Column(*change.cell[1:])
        entry = entries.get(column, Entry(Group.OFF, None))
        group = Group.LOST if change.kind is ChangeKind.LOST else entry.group
        entries[column] = entry._replace(group=group, change=change)
    rows = _worst_first(Row(suite, test_id, entries) for (suite, test_id), entries in tests.items())
    return Grid(list(columns), rows)
