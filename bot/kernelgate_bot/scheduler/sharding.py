"""Split a long job into shards for idle devices."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from statistics import fmean

from kernelgate.frameworks.base import Framework, framework_for
from kernelgate.globs import id_matches
from kernelgate.model.jobs import TestSpec
from kernelgate.model.results import ListedTest, TestReport
from kernelgate_bot.store.rows import CellHistory

_SHORTEST_SHARD_SECONDS = 10.0
_MOST_SHARDS = 64
_SAMPLE_SECONDS = 2.0
"""A running job's pace is known once its tests have taken this long."""
_WORTH_RESTARTING = 0.75
"""The shards of a running job must end within this share of the time that it still needs."""


def can_split(spec: TestSpec) -> bool:
    return bool(spec.suite and framework_for(spec.suite.type).can_shard) and not (
        spec.narrowed or spec.exclude or spec.together
    )


def split(spec: TestSpec, history: CellHistory, idle_devices: int) -> list[TestSpec]:
    """Split a job before it starts, by the times that its tests took before."""
    selection, paths = spec.selection, set(spec.selection.paths)
    may_be_spared = _sparing(spec)
    seconds = {
        ListedTest(id=test, path=past.path, tie=past.tie): past.seconds
        for test, past in history.tests.items()
        if selection.everything or past.path in paths or id_matches(test, selection.globs)
        if not may_be_spared(test, past.path)
    }
    return _shards(spec, seconds, history.setup_seconds, idle_devices)[0]


def _sparing(spec: TestSpec) -> Callable[[str, str | None], bool]:
    """Return whether a record may leave a test out. Such a test stays with the first shard, which decides."""
    records = [(each, set(each.tests)) for each in spec.narrowings]
    return lambda test, path: any((path or "") in each.files and test not in kept for each, kept in records)


def split_running(
    spec: TestSpec, report: TestReport, history: CellHistory, elapsed: float, devices: int
) -> list[TestSpec]:
    """Split a job that has run for `elapsed` seconds, by its own listing and its pace so far.

    The shards start afresh, so a job that has seen a failure is left alone: they might not see it again.
    """
    times = [result.seconds for result in report.results if result.status.ran]
    if report.problems or report.reruns or report.widened or any(r.status.is_failure for r in report.results):
        return [spec]
    # The first test also pays for starting the driver, so it says little.
    if sum(times) < (_SAMPLE_SECONDS if times[1:] else _SHORTEST_SHARD_SECONDS):
        return [spec]
    usual, done = fmean(times[1:] or times), {result.id: result.seconds for result in report.results}
    known = {test: past.seconds for test, past in history.tests.items() if past.seconds} | done
    seconds = {test: known.get(test.id, 0 if test.off else usual) for test in report.planned}
    setup = max(0, elapsed - sum(times) / _workers(spec))
    shards, longest = _shards(spec, seconds, setup, devices)
    left = sum(each for test, each in seconds.items() if test.id not in done) / _workers(spec)
    return shards if setup + longest < _WORTH_RESTARTING * left else [spec]


def _workers(spec: TestSpec) -> int:
    return (spec.suite and spec.suite.workers) or 1


def _shards(
    spec: TestSpec, seconds: Mapping[ListedTest, float], setup: float, devices: int
) -> tuple[list[TestSpec], float]:
    """Return shards that each run at least twice as long as they take to set up, and the longest's time.

    Tests that share a process or a tie stay together. The first shard is "everything else", so a test that
    is not among `seconds` still runs, and one that only the base has is still missed.
    """
    total = sum(seconds.values()) / _workers(spec)
    if spec.suite is None or not can_split(spec):
        return [spec], total
    groups = _groups(seconds, framework_for(spec.suite.type))
    worthwhile = int(total / max(_SHORTEST_SHARD_SECONDS, 2 * setup))
    count = min(devices, worthwhile, len(groups), _MOST_SHARDS)
    if count < 2:
        return [spec], total
    shards: list[list[str]] = [[] for _ in range(count)]
    loads = [0.0] * count
    timed = [(sum(seconds[test] for test in group), group) for group in groups]
    for load, group in sorted(timed, key=lambda each: each[0], reverse=True):
        lightest = loads.index(min(loads))
        shards[lightest] += [test.id for test in group]
        loads[lightest] += load
    others = [tuple(shard) for shard in shards[1:] if shard]
    spec = spec.model_copy(update={"shard": bool(others)})
    rest = spec.model_copy(update={"exclude": tuple(test for shard in others for test in shard)})
    return [rest, *(spec.model_copy(update={"only": shard}) for shard in others)], max(loads) / _workers(spec)


def _groups(tests: Iterable[ListedTest], framework: Framework) -> list[list[ListedTest]]:
    """Return the framework's groups, joined wherever two of them share a tie."""
    groups: dict[str | None, list[ListedTest]] = defaultdict(list)
    for test in tests:
        groups[framework.group(test)].append(test)
    tied = defaultdict(list)
    for key, group in groups.items():
        for tie in dict.fromkeys(test.tie for test in group if test.tie):
            tied[tie].append(key)
    joined = []
    for key in list(groups):
        if together := groups.pop(key, []):
            joined.append(together)
            for test in together:
                for other in tied.pop(test.tie, ()):
                    together += groups.pop(other, [])
    return joined
