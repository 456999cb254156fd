"""What one record says about each file that changed since its commit."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from kernelgate.git.trees import Change
from kernelgate.model.recording import Recording, Unit, UnitKind
from kernelgate.selection.index import folders_above
from kernelgate.selection.recorded.differ import CannotVouch, Edit, Hit
from kernelgate.selection.recorded.differs import differ_for
from kernelgate.selection.recorded.python import TEMPLATES

_PROBED = "probed"
"""The name of a file's unit when the file was only looked for."""


@dataclass
class Evidence:
    hits: dict[str, list[Hit]] = field(default_factory=dict)
    """By changed file."""
    unvouched: dict[str, str] = field(default_factory=dict)
    """The files that static selection has to decide for, each with the reason."""


def weigh(change: Change, recording: Recording, is_built_from: Callable[[str], bool]) -> Evidence:
    """Ask the record about each file of `change`, whose base is the record's commit."""
    before, after = change.base.files, change.head.files
    edited = [
        path
        for path in change.paths
        if differ_for(path) and path in before and path in after and not after[path].is_link
        if before[path].mode == after[path].mode
    ]
    old, new = dict(change.base.read(edited)), dict(change.head.read(edited))
    evidence = Evidence()
    for path in change.paths:
        try:
            differ, old_text, new_text = differ_for(path), old.get(path), new.get(path)
            if differ is None or old_text is None or new_text is None:
                raise CannotVouch("")
            if path.endswith((".py", *TEMPLATES)) and is_built_from(path):
                raise CannotVouch("the suite's commands may run it")
            evidence.hits[path] = list(differ(Edit(path, old_text, new_text, change), recording))
        except CannotVouch as why:
            evidence.unvouched[path] = str(why)
            evidence.hits[path] = list(
                _users(path, recording, comes_or_goes=(path in before) != (path in after))
            )
    return evidence


def _users(path: str, recording: Recording, *, comes_or_goes: bool) -> Iterator[Hit]:
    """Yield the tests that were seen to use a file in any way, which its text may not show."""
    uses = {
        Unit(UnitKind.FILE, path): f"reads `{path}`",
        Unit(UnitKind.FILE, path, _PROBED): f"looks for `{path}`",
    }
    uses |= dict.fromkeys(recording.units_in(UnitKind.FUNCTION, path), f"executes code in `{path}`")
    for folder in folders_above(path) if comes_or_goes else ():
        uses[Unit(UnitKind.FOLDER, folder)] = f"lists `{folder}/`"
    for unit, reason in uses.items():
        if tests := recording.tests_of(unit):
            yield Hit(tests, reason)
