"""Running a batch of tests, and turning their attempts into results."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import accumulate, chain
from pathlib import Path

from kernelgate.model.results import Result, Status
from kernelgate_runner.adapters.base import Workspace
from kernelgate_runner.adapters.ctest.batches import batch_folder, execute, read_if_written
from kernelgate_runner.adapters.ctest.case_results import case_results
from kernelgate_runner.adapters.ctest.cases.base import Case
from kernelgate_runner.adapters.ctest.console import Attempt
from kernelgate_runner.adapters.ctest.listing import CTest
from kernelgate_runner.adapters.ctest.whole_results import whole_result
from kernelgate_runner.devices.faults import FaultWatcher
from kernelgate_runner.devices.launches import LaunchCounter

_FILTER_BYTES = 100_000
"""Linux takes no argument over 128 KiB."""


@dataclass(frozen=True, eq=False)
class Step:
    """A test to run and, if it is split, those of its cases that are wanted."""

    test: CTest
    cases: tuple[Case, ...] = ()


async def run_batch(workspace: Workspace, steps: Sequence[Step]) -> dict[Step, list[Result]]:
    """Run steps up to the first failure. Each that ran has a result, though not always one for every case."""
    with batch_folder(workspace) as folder, ExitStack() as stack:
        watchers = [stack.enter_context(FaultWatcher(workspace.features)) for _ in steps]
        counters = [stack.enter_context(LaunchCounter(workspace.device)) for _ in steps]
        reports = [folder / f"{number}.json" for number in range(len(steps))]
        tests = [_prepared(workspace, *each) for each in zip(steps, reports, watchers, counters, strict=True)]
        workers = [f"-j{workspace.suite.workers}"] if workspace.suite.workers else []
        attempts = await execute(
            workspace, folder, tests, *workspace.suite.args, *workers, "--stop-on-failure"
        )
        for attempt in chain.from_iterable(attempts.values()):
            attempt.output = attempt.output.replace(f"{workspace.checkout.root}/", "")
        return {
            steps[n]: counters[n].added_to(
                _results(tests[n], attempts[n], read_if_written(workspace, reports[n]), watchers[n]),
                "binary" if tests[n].cases[1:] else "test",
            )
            for n in sorted(attempts)
        }


def _prepared(
    workspace: Workspace, step: Step, report: Path, watcher: FaultWatcher, counter: LaunchCounter
) -> CTest:
    """Return the test that runs a step. All of a binary's cases run by the project's own command."""
    test, cases = step.test, tuple(case for case in step.cases if not case.disabled)
    # In the binary's output, a device's report of a fault lands inside the case that caused it.
    env = watcher.send_to(Path("/dev/stderr")) if cases else watcher.listen(workspace.checkout.scratch)
    env |= counter.listen(workspace.checkout.scratch)
    test = test.extended(test.reader.run_arguments(report) if test.reader else (), env)
    if test.reader and (test.by_name or len(cases) < sum(not case.disabled for case in test.cases)):
        sizes = accumulate(len(case.name.encode()) + 2 for case in cases)
        cases = cases[: max(1, sum(size <= _FILTER_BYTES for size in sizes))]
        test = test.extended(test.reader.choose([case.name for case in cases]), test.reader.unsharded)
    return replace(test, cases=cases)


def _results(test: CTest, attempts: Sequence[Attempt], report: bytes, watcher: FaultWatcher) -> list[Result]:
    """Return the last attempt's results. One that failed in an earlier attempt is marked as retried."""

    def judged(attempt: Attempt) -> list[Result]:
        own_report = report if attempt is attempts[-1] else b""
        if test.cases:
            return case_results(test, attempt, own_report, watcher)
        return [watcher.judge(whole_result(test, attempt, own_report), attempt.output)]

    failed = {r.id: r for attempt in attempts[:-1] for r in judged(attempt) if r.status.is_failure}
    results = []
    for result in judged(attempts[-1]):
        if result.status is not Status.PASSED:
            results.append(result)
        elif first := failed.get(result.id):
            results.append(
                result.model_copy(update={"retried": True, "message": first.message, "log": first.log})
            )
        else:
            results.append(result.model_copy(update={"log": ""}))
    return results
