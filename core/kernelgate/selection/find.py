"""Find the tests that a change affects. Where the scan cannot tell, more tests are selected."""

from collections.abc import Mapping
from functools import cache

from kernelgate.config.models import Suite
from kernelgate.git.trees import Change
from kernelgate.selection.impact import Impact
from kernelgate.selection.index import FileIndex
from kernelgate.selection.model import Affected
from kernelgate.syntax import suffixes


def find_affected(change: Change, suites: Mapping[str, Suite], base_suites: Mapping[str, Suite]) -> Affected:
    head = change.head
    index = FileIndex(head, deleted=(path for path in change.paths if path not in head.files))
    base_index = cache(lambda: FileIndex(change.base))
    unreached = [path for path in change.paths if path.endswith(suffixes.KERNELS) and path in head.files]
    affected = {}
    for name, suite in suites.items():
        impact = Impact(change, index, base_index, suite)
        if found := impact.decide(base_suites.get(name)):
            affected[name] = found
        unreached = [kernel for kernel in unreached if not impact.may_reach(kernel)]
    return Affected(suites=affected, unreached=tuple(unreached))
