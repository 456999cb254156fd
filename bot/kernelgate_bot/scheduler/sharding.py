"""Sharing a long job between idle devices."""

from kernelgate.config.models import SuiteType
from kernelgate.globs import id_matches
from kernelgate.model.jobs import TestSpec
from kernelgate_bot.store.rows import CellHistory

_SHORTEST_SHARE_SECONDS = 30.0
_MOST_SHARES = 16


def split(spec: TestSpec, history: CellHistory, idle_devices: int) -> list[TestSpec]:
    """Each share runs for at least twice as long as it takes to set up.

    The first share is "everything else", so a test that the history has never seen still runs.
    """
    if spec.suite is None or spec.suite.type is SuiteType.COMMAND or spec.narrowed:
        return [spec]
    selection, paths = spec.selection, set(spec.selection.paths)
    seconds = {
        test: past.seconds
        for test, past in history.tests.items()
        if selection.everything or past.path in paths or id_matches(test, selection.globs)
    }
    worthwhile = int(sum(seconds.values()) / max(_SHORTEST_SHARE_SECONDS, 2 * history.setup_seconds))
    count = min(idle_devices, worthwhile, len(seconds), _MOST_SHARES)
    if count < 2:
        return [spec]
    shares: list[list[str]] = [[] for _ in range(count)]
    loads = [0.0] * count
    for test in sorted(seconds, key=seconds.__getitem__, reverse=True):
        lightest = loads.index(min(loads))
        shares[lightest].append(test)
        loads[lightest] += seconds[test]
    others = [tuple(share) for share in shares[1:] if share]
    rest = spec.model_copy(update={"exclude": tuple(test for share in others for test in share)})
    return [rest, *(spec.model_copy(update={"only": share}) for share in others)]
