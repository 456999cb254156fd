"""Find the tests that a change affects. Where the scan cannot tell, more tests are selected."""

from collections.abc import Mapping, Sequence
from functools import cache

from kernelgate.config.models import Suite
from kernelgate.git.trees import Change
from kernelgate.model.jobs import Selection
from kernelgate.model.recording import Recording
from kernelgate.selection.impact import Impact
from kernelgate.selection.index import FileIndex
from kernelgate.selection.model import Affected, AffectedSuite
from kernelgate.syntax import suffixes


def find_affected(
    change: Change,
    suites: Mapping[str, Suite],
    base_suites: Mapping[str, Suite],
    records: Sequence[Recording] = (),
) -> Affected:
    """Select by the files' text, then narrow by `records`, which come from the base branch."""
    head = change.head
    index = FileIndex(head, deleted=(path for path in change.paths if path not in head.files))
    base_index = cache(lambda: FileIndex(change.base))
    unreached = [path for path in change.paths if path.endswith(suffixes.KERNELS) and path in head.files]
    affected = {}
    for name, suite in suites.items():
        impact = Impact(change, index, base_index, suite)
        found = impact.decide(base_suites.get(name))
        if suite.selection == "all" and change.paths:
            found = AffectedSuite(
                selection=Selection(everything=True),
                whole_reason="the suite has `selection: all`",
                config_changed=bool(found and found.config_changed),
                fingerprint="",
            )
        elif suite.selection == "recorded" and suite == base_suites.get(name):
            found = _narrowed(change, suite, found, [r for r in records if r.cell[0] == name])
        if found:
            affected[name] = found
        unreached = [kernel for kernel in unreached if not impact.may_reach(kernel)]
    return Affected(suites=affected, unreached=tuple(unreached))


def _narrowed(
    change: Change, suite: Suite, static: AffectedSuite | None, records: Sequence[Recording]
) -> AffectedSuite | None:
    if not records:
        return static and static.model_copy(update={"static_reason": "there is no record"})
    from kernelgate.selection.recorded.narrow import narrow  # The differs are slow to import.

    return narrow(change, suite, static, records)
