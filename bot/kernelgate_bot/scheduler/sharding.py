"""Split a long job into shards for idle devices."""

from collections import defaultdict

from kernelgate.frameworks.base import framework_for
from kernelgate.globs import id_matches
from kernelgate.model.jobs import TestSpec
from kernelgate.model.results import ListedTest
from kernelgate_bot.store.rows import CellHistory

_SHORTEST_SHARD_SECONDS = 30.0
_MOST_SHARDS = 16


def split(spec: TestSpec, history: CellHistory, idle_devices: int) -> list[TestSpec]:
    """Split a job into shards that each run at least twice as long as they take to set up.

    Tests that share a process stay together. The first shard is "everything else", so a test that the
    history has never seen still runs.
    """
    if spec.suite is None or not framework_for(spec.suite.type).can_shard or spec.narrowed:
        return [spec]
    selection, paths = spec.selection, set(spec.selection.paths)
    seconds = {
        test: past.seconds
        for test, past in history.tests.items()
        if selection.everything or past.path in paths or id_matches(test, selection.globs)
    }
    framework, groups = framework_for(spec.suite.type), defaultdict(list)
    for test in seconds:
        groups[framework.group(ListedTest(id=test, path=history.tests[test].path))].append(test)
    worthwhile = int(sum(seconds.values()) / max(_SHORTEST_SHARD_SECONDS, 2 * history.setup_seconds))
    count = min(idle_devices, worthwhile, len(groups), _MOST_SHARDS)
    if count < 2:
        return [spec]
    shards: list[list[str]] = [[] for _ in range(count)]
    loads = [0.0] * count
    totals = {key: sum(seconds[test] for test in tests) for key, tests in groups.items()}
    for key in sorted(totals, key=totals.__getitem__, reverse=True):
        lightest = loads.index(min(loads))
        shards[lightest] += groups[key]
        loads[lightest] += totals[key]
    others = [tuple(shard) for shard in shards[1:] if shard]
    rest = spec.model_copy(update={"exclude": tuple(test for shard in others for test in shard)})
    return [rest, *(spec.model_copy(update={"only": shard}) for shard in others)]
