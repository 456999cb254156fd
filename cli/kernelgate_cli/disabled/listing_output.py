"""What `kernelgate disabled` prints."""

import json
from collections import Counter
from collections.abc import Iterator
from datetime import date

from kernelgate.disabled.blockers.state import BlockerStatus, State
from kernelgate.model.markers import Kind
from kernelgate_cli.disabled.listing import Listing, Row
from kernelgate_cli.terminal import one_line

_REASON_CHARACTERS = 160


def as_json(listing: Listing) -> str:
    left_out = [{"path": file.path, "reason": file.reason} for file in listing.left_out]
    return json.dumps({"markers": [_json_row(row) for row in listing.rows], "left_out": left_out})


def as_text(listing: Listing) -> str:
    groups: dict[BlockerStatus | None, list[Row]] = {}
    disables = [row for row in listing.rows if row.marker.kind is Kind.DISABLED]
    for row in disables:
        for status in row.statuses or (None,):
            groups.setdefault(status, []).append(row)
    lines: list[str] = []
    for status in sorted(
        groups, key=lambda s: (s is None, s and not s.state.cleared, s and s.blocker.lower())
    ):
        lines += [_heading(status), *(line for row in groups[status] for line in _lines(row, listing)), ""]
    lines += [f"Left out: {file.path}: {file.reason}" for file in listing.left_out]
    lines += _summary(listing, disables)
    return "\n".join(map(one_line, lines))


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
    waits = [status.blocker for status in row.statuses if not status.state.cleared]
    parts = (
        {"added": "disabled:", "removed": "re-enabled:", None: ""}[row.change],
        f"{marker.path}:{marker.line}",
        marker.test if marker.test != marker.path else "",
        f"[{marker.condition}]" if marker.condition else "",
        _age(row.since, listing.today) if row.since else "",
        f"still waits for {', '.join(waits)}" if 0 < len(waits) < len(row.statuses) else "",
    )
    yield "  " + "  ".join(filter(None, parts))
    if reason := marker.reason:
        yield f"      {reason[:_REASON_CHARACTERS]}{'...' * (len(reason) > _REASON_CHARACTERS)}"


def _age(since: date, today: date) -> str:
    days = (today - since).days
    return "since today" if days < 1 else f"{days:,} day{'s' * (days > 1)} old"


def _summary(listing: Listing, disables: list[Row]) -> Iterator[str]:
    present = [row for row in disables if row.change != "removed"]
    count = f"Markers that disable tests: {len(present):,}"
    if listing.of_change:
        count += f" added, {len(disables) - len(present):,} removed"
    if present:
        count += f" ({sum(row.cleared for row in present):,} cleared, "
        count += f"{sum(not row.statuses for row in present):,} with no blocker)"
    yield count + "."
    kinds = Counter(row.marker.kind for row in listing.rows)
    if kinds[Kind.GUARD] or kinds[Kind.INTENDED]:
        yield f"Only in --json: guards ({kinds[Kind.GUARD]:,}), intended ({kinds[Kind.INTENDED]:,})."
    if ageless := sum(row.since is None for row in disables):
        yield f"Without an age: {ageless:,} (not committed, older than a shallow clone, or too slow to find)."
    if unreadable := {s.blocker for row in present for s in row.statuses if s.state is State.UNREADABLE}:
        checks = "GITHUB_TOKEN, https_proxy, and --repo for a bare #12"
        yield f"Unreadable blockers: {len(unreadable):,}. Check {checks}."
    if any(row.cleared for row in present):
        yield "Run `kernelgate probe` to see whether those tests pass now."
