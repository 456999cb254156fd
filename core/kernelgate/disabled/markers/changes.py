"""The markers that a change really adds and removes."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import replace

from kernelgate.disabled.markers.forms import form_of
from kernelgate.disabled.markers.scan import ScanSettings, UnknownList, scan
from kernelgate.git.trees import Change, Tree
from kernelgate.model.markers import Kind, Marker, MarkerChange, Scan


def marker_changes(change: Change, settings: ScanSettings) -> tuple[MarkerChange, ...]:
    """Return the markers, guards included, that a change removes from the base and adds to the head."""
    renamed = {file.old: file.new or file.old for file in change.files if file.old}
    before = scan(change.base, settings, renamed)
    after = scan(change.head, settings, [file.new for file in change.files if file.new])
    # Nothing is known of a file that cannot be read on one side.
    unread = _unread(after) | {renamed[path] for path in _unread(before)}
    old = [marker for marker in before.markers if renamed[marker.path] not in unread]
    new = [marker for marker in after.markers if marker.path not in unread]

    def pair_off(key: Callable[[Marker], Hashable]) -> None:
        nonlocal old, new
        old, new = _unmatched(old, new, lambda m: (renamed[m.path], key(m)), lambda m: (m.path, key(m)))

    # Among markers that look alike, those with the same words are the same ones.
    pair_off(lambda marker: (_identity(marker), _test(marker), marker.reason, marker.blockers))
    pair_off(lambda marker: (_identity(marker), _test(marker)))

    # A test that was renamed, or moved to another file, takes its marker along.
    gone = _absent_from(change.head, {marker: renamed[marker.path] for marker in old})
    origins = {path: origin for origin, path in renamed.items()}
    fresh = _absent_from(change.base, {marker: origins.get(marker.path, "") for marker in new})
    old, new = _unmatched(
        old,
        new,
        lambda m: (_identity(m), m.reason, m.blockers, m.reason or renamed[m.path]) if m in gone else (m, 0),
        lambda m: (_identity(m), m.reason, m.blockers, m.reason or m.path) if m in fresh else (m, 1),
    )
    changes = [MarkerChange("removed", _strictly(m)) for m in old]
    # A test that is a new file has never run, so a bare condition there takes nothing away.
    changes += [
        MarkerChange("added", m if m.test == m.path and m.path not in origins else _strictly(m)) for m in new
    ]
    return tuple(sorted(changes, key=lambda found: found.marker.path))


def _unread(found: Scan) -> set[str]:
    return {file.path for file in found.left_out if not isinstance(file, UnknownList)}


def _strictly(marker: Marker) -> Marker:
    """Make a disable of a marker that only looks harmless, so that no change adds one unnoticed."""
    presumed = form_of(marker).presumed_harmless
    return replace(marker, kind=Kind.DISABLED) if presumed and presumed(marker) else marker


def _identity(marker: Marker) -> Hashable:
    return marker.form, marker.scope, _unspaced(marker.condition), _unspaced(marker.subject)


def _test(marker: Marker) -> str:
    return "" if marker.test in (marker.path, marker.path.rpartition("/")[0]) else marker.test


def _unspaced(code: str) -> str:
    return "".join(code.split()).replace('"', "'")


def _unmatched(
    old: list[Marker],
    new: list[Marker],
    old_key: Callable[[Marker], Hashable],
    new_key: Callable[[Marker], Hashable],
) -> tuple[list[Marker], list[Marker]]:
    waiting = defaultdict(list)
    for index, marker in reversed(list(enumerate(old))):
        waiting[old_key(marker)].append(index)
    matched = set()
    added = []
    for marker in new:
        if candidates := waiting.get(new_key(marker)):
            matched.add(candidates.pop())
        else:
            added.append(marker)
    return [marker for index, marker in enumerate(old) if index not in matched], added


def _absent_from(tree: Tree, places: dict[Marker, str]) -> set[Marker]:
    """Return the markers whose test is not in the file that `places` gives for them."""
    named = {marker: path for marker, path in places.items() if _test(marker) and not marker.reaches}
    words = {
        path: set(re.findall(rb"\w+", content or b""))
        for path, content in tree.read({path for path in named.values() if path in tree.files})
    }
    return {
        marker
        for marker, path in named.items()
        if not words.get(path, set()).issuperset(re.findall(rb"\w+", marker.test.encode()))
    }
