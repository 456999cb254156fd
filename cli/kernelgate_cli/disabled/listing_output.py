"""What `kernelgate disabled` prints."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from datetime import date

from kernelgate.disabled.blockers.state import BlockerStatus, State
from kernelgate.disabled.ranking import (
    TITLES,
    Group,
    Rank,
    count_nowhere,
    count_tests,
    folded,
    location,
    rank_of,
    ranked,
)
from kernelgate.model.markers import UNMARKED, Kind
from kernelgate_cli.disabled.listing import Listing, Row
from kernelgate_cli.terminal import one_line

_REASON_CHARACTERS = 160
_SCREEN_LINES = 40
_SCREEN_COLUMNS = 120
_LEFT_OUT_LINES = 4


def as_json(listing: Listing) -> str:
    left_out = [{"path": file.path, "reason": file.reason} for file in listing.left_out]
    rows, record = [_json_row(row) for row in listing.rows], listing.coverage and asdict(listing.coverage)
    return json.dumps({"markers": rows, "left_out": left_out, "record": record})


def as_markdown(listing: Listing) -> str:
    from kernelgate_bot.publish.disabled_list import render_disabled_list  # Slow to import.

    shown = [row for row in listing.rows if _is_listed(row)]
    notes = [
        *_summary(listing, [row for row in listing.rows if row.marker.kind is Kind.DISABLED]),
        *(f"Left out: {file.path}: {file.reason}" for file in listing.left_out),
    ]
    present = [row for row in shown if row.change != "removed"]
    removed = [row.marker for row in shown if row.change == "removed"]
    return render_disabled_list(present, removed, notes, of_change=listing.of_change)


def as_text(listing: Listing, everything: bool) -> str:
    """Return the listing, folded if it is longer than a screen. That of a change is never folded."""
    disables = [row for row in listing.rows if row.marker.kind is Kind.DISABLED]
    shown = [row for row in listing.rows if _is_listed(row)]
    left_out = [f"Left out: {file.path}: {file.reason}" for file in listing.left_out]
    summary = list(_summary(listing, disables))
    lines = [*_in_full(listing, shown), *left_out, *summary]
    if len(lines) > _SCREEN_LINES and not (everything or listing.of_change):
        if more := left_out[_LEFT_OUT_LINES:]:
            left_out[_LEFT_OUT_LINES:] = [f"Left out: {_count(len(more), 'more file')}"]
        foot = [*left_out, *summary, "Run `kernelgate disabled --all` to see every test."]
        lines = [*_in_short(listing, shown, _SCREEN_LINES - len(foot)), *foot]
    return "\n".join(map(one_line, lines))


def _is_listed(row: Row) -> bool:
    return row.marker.kind is Kind.DISABLED or bool(row.seen.tests)


def _in_full(listing: Listing, disables: list[Row]) -> Iterator[str]:
    for rank, rows in ranked(disables).items():
        yield from (f"== {_title(rank, rows)} ==", "")
        groups: dict[BlockerStatus | None, list[Row]] = {}
        for row in rows:
            waits = [status for status in row.statuses if not status.state.cleared]
            for status in waits or row.statuses or (None,):
                groups.setdefault(status, []).append(row)
        for status in sorted(groups, key=lambda s: (s is None, s and s.blocker.lower())):
            if status or len(groups) > 1:
                yield _heading(status)
            yield from (line for row in groups[status] for line in _lines(row, listing))
            yield ""


def _in_short(listing: Listing, disables: list[Row], lines: int) -> Iterator[str]:
    for section in folded(disables, room=lines - 3 * len(ranked(disables))):
        yield f"== {_title(section.rank, section.entries)} =="
        for group in section.groups:
            tests = count_tests(group.entries, section.rank)
            yield _cut(f"{tests:>7,}  {_described(group, listing)}", _SCREEN_COLUMNS - 3)
        if section.hidden:
            yield f"{count_tests(section.hidden, section.rank):>7,}  in {_places(section.hidden)}, not shown"
        yield ""


def _title(rank: Rank, rows: list[Row]) -> str:
    return f"{TITLES[rank]}: {_count(count_tests(rows, rank), 'test')}"


def _described(group: Group[Row], listing: Listing) -> str:
    (by, value), rows = group
    dates = [row.since for row in rows if row.since]
    age = f", {_age(min(dates), listing.today)}" if len(dates) == len(rows) else ""
    if by == "blocker":
        status = next(status for status in rows[0].statuses if status.blocker == value)
        return f"{value}: {status.wording}{age}, in {_places(rows)}"
    if by == "reason":
        return f'"{_cut(value, 60)}" in {_places(rows)}'
    return f"in {_places(rows)}{age}" if by == "file" else f"[{_cut(value, 60)}] in {_places(rows)}{age}"


def _places(rows: list[Row]) -> str:
    paths = {row.marker.path or row.marker.subject for row in rows}
    if len(rows) == 1:
        return location(rows[0].marker)
    return _count(len(paths), "file") if len(paths) > 1 else paths.pop()


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _cut(text: str, characters: int) -> str:
    return text[:characters] + "..." * (len(text) > characters)


def _json_row(row: Row) -> dict[str, object]:
    marker = row.marker
    return {
        "path": marker.path,
        "line": marker.line,
        "end_line": marker.end_line,
        "test": marker.test,
        "kind": marker.kind,
        "condition": marker.condition,
        "blockers": marker.blockers,
        "states": {text: status.state for text, status in zip(marker.blockers, row.statuses, strict=False)},
        "cleared": row.cleared,
        "reason": marker.reason,
        "rank": rank_of(row) if _is_listed(row) else None,
        "marked": marker.form != UNMARKED,
        "seen": asdict(row.seen) if row.seen.tests else None,
        "since": row.since and row.since.isoformat(),
        **({"change": row.change} if row.change else {}),
    }


def _heading(status: BlockerStatus | None) -> str:
    if status is None:
        return "No blocker"
    title = f' "{status.title}"' if status.title else ""
    return f"{status.blocker}{title}: {'CLEARED, ' * status.state.cleared}{status.wording}"


def _lines(row: Row, listing: Listing) -> Iterator[str]:
    marker = row.marker
    cleared = [status.blocker for status in row.statuses if status.state.cleared]
    parts = (
        {"added": "disabled:", "removed": "re-enabled:", None: ""}[row.change],
        location(marker),
        marker.test if marker.test != marker.path else "",
        f"[{marker.condition}]" if marker.condition else "",
        "(no marker)" if marker.form == UNMARKED else "",
        _age(row.since, listing.today) if row.since else "",
        f"no longer waits for {', '.join(cleared)}" if 0 < len(cleared) < len(row.statuses) else "",
    )
    yield "  " + "  ".join(filter(None, parts))
    if reason := marker.reason:
        yield f"      {_cut(reason, _REASON_CHARACTERS)}"
    if (seen := row.seen).tests:
        dark = f" ({len(seen.nowhere):,} on no device)" * (0 < len(seen.nowhere) < len(seen.tests))
        said = "; ".join(reason for reason in seen.reasons if reason not in marker.reason)
        because = f": {_cut(said, _REASON_CHARACTERS)}" if said else ""
        yield f"      {_count(len(seen.tests), 'test')} {seen.summary}{dark}{because}"


def _age(since: date, today: date) -> str:
    days = (today - since).days
    return "since today" if days < 1 else f"{days:,} day{'s' * (days > 1)} old"


def _basis(listing: Listing) -> Iterator[str]:
    if (coverage := listing.coverage) is None:
        yield "This rests on markers alone. `kernelgate record` adds the tests that are off without one."
    elif coverage.gaps:
        why = coverage.gaps[0] + f", and {len(coverage.gaps) - 1:,} more" * (len(coverage.gaps) > 1)
        yield f"The record of {coverage.commit[:7]} cannot show which tests run on no device: {why}."
    else:
        dark = _count(count_nowhere(listing.rows), "test")
        yield f"In the record of {coverage.commit[:7]}, {dark} ran on no device."


def _summary(listing: Listing, disables: list[Row]) -> Iterator[str]:
    present = [row for row in disables if row.change != "removed"]
    count = f"Disabled tests: {count_tests(present):,}"
    if listing.of_change:
        count += f" added, {count_tests(row for row in disables if row.change == 'removed'):,} removed"
    if present:
        count += f" ({count_tests(row for row in present if row.cleared):,} cleared, "
        count += f"{count_tests(row for row in present if not row.statuses):,} with no blocker)"
    yield count + (
        f", not counting {_count(len(listing.left_out), 'file')} left out." if listing.left_out else "."
    )
    if not listing.of_change:
        yield from _basis(listing)
    kinds = Counter(row.marker.kind for row in listing.rows if not _is_listed(row))
    if kinds[Kind.GUARD] or kinds[Kind.INTENDED]:
        yield f"Only in --json: guards ({kinds[Kind.GUARD]:,}), intended ({kinds[Kind.INTENDED]:,})."
    if ageless := sum(row.since is None and row.marker.form != UNMARKED for row in disables):
        yield f"Undated markers: {ageless:,} (not committed, older than a shallow clone, or slow to find)."
    if unreadable := {s.blocker for row in present for s in row.statuses if s.state is State.UNREADABLE}:
        checks = "GITHUB_TOKEN, https_proxy, and --repo for a bare #12"
        yield f"Unreadable blockers: {len(unreadable):,}. Check {checks}."
    if any(rank_of(row) is Rank.CLEARED for row in present):
        yield "Run `kernelgate probe` to see whether those tests pass now."
