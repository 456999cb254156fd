"""The targets that the selected tests need, which are built first so that an error in them shows soonest."""

import os
import re
import shlex
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from kernelgate import limits
from kernelgate.errors import KernelgateError
from kernelgate.model.jobs import Selection
from kernelgate_runner.adapters.ctest.file_api import Target
from kernelgate_runner.environments.contained import read_inside

_PLAIN_BUILD = re.compile(r"cmake\s+--build\s+([\w./-]+)((?:[ \t]+(?:[\w./=-]+|\$\(nproc\)))*)")
_ALL = re.compile(r"^(?:build )?((?:\S*/)?all): (?:phony )?(.*)$", re.MULTILINE)
"""A rule for a folder's `all`, in ninja's syntax or make's."""


def first_command(
    command: str, root: Path, folder: Path, targets: Sequence[Target], selection: Selection
) -> str | None:
    """Return `command` narrowed to the selection's targets, if it is a plain `cmake --build` of `folder`."""
    plain = _PLAIN_BUILD.fullmatch(command.strip())
    if selection.everything or not plain or os.path.normpath(root / plain[1]) != os.path.normpath(folder):
        return None
    if re.search(r"\s(-t|--target|--clean-first|--)(\s|=|$)", plain[2]):
        return None
    built = _built_by_default(root, folder, targets)
    changed = {
        *selection.paths,
        *selection.traces,
        *(n for users in selection.traces.values() for n in users),
    }
    paths = {str(root / name) for name in changed}
    reached = {target.id for target in targets if not paths.isdisjoint(target.sources)}
    while more := {target.id for target in targets if target.dependencies & reached} - reached:
        reached |= more
    names = sorted({target.name for target in built if target.id in reached})
    return f"{plain[0]} --target {shlex.join(names)}" if 0 < len(names) < len(built) else None


def _built_by_default(root: Path, folder: Path, targets: Sequence[Target]) -> list[Target]:
    """Return the programs and libraries in `all`, which CMake's File API does not tell.

    Building another would add a program that the suite's own command does not make, or one meant to fail.
    """
    needs: dict[str, list[str]] = defaultdict(list)
    for name in ("build.ninja", "CMakeFiles/Makefile2"):
        with suppress(KernelgateError):
            text = read_inside(root, folder / name, limits.REPORT_BYTES).decode(errors="replace")
            for rule, parts in _ALL.findall(text):
                needs[rule] += parts.split()
    found, frontier = set(), ["all"]
    while frontier:
        found.add(rule := frontier.pop())
        frontier += needs.pop(rule, [])
    by_make = {match[1] for rule in found if (match := re.search(r"CMakeFiles/([^/]+)\.dir/all$", rule))}
    by_ninja = {os.path.normpath(folder / rule) for rule in found}
    return [t for t in targets if t.artifacts and (t.name in by_make or t.artifacts & by_ninja)]
