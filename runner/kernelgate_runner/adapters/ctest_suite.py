"""CTest suites. An id is CTest's name for the test, or `name::case` for a case inside its binary."""

from collections import defaultdict, deque
from collections.abc import AsyncGenerator, Collection, Iterable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace
from itertools import chain
from pathlib import Path

from kernelgate.errors import KernelgateError
from kernelgate.model.results import ListedTest, Result, Status
from kernelgate_runner.adapters.base import Adapter, Reach, SuiteError, Workspace
from kernelgate_runner.adapters.ctest.cases.base import Case
from kernelgate_runner.adapters.ctest.listing import CTest
from kernelgate_runner.adapters.ctest.ordering import in_order, ties, with_fixtures
from kernelgate_runner.adapters.ctest.overriding import overridden
from kernelgate_runner.adapters.ctest.project import Project
from kernelgate_runner.adapters.ctest.reaching import trace
from kernelgate_runner.adapters.ctest.recording import Recorder
from kernelgate_runner.adapters.ctest.running import Step, run_batch
from kernelgate_runner.adapters.ctest.toolchain import toolchain
from kernelgate_runner.adapters.excerpts import clipped
from kernelgate_runner.adapters.footprints import Footprints
from kernelgate_runner.adapters.reports import in_repository, worst
from kernelgate_runner.environments.contained import read_inside

_BATCH = 32
_LARGEST_BATCH = 256
_MAY_HARM_DEVICE = (Status.CRASHED, Status.TIMED_OUT)


class CTestAdapter(Adapter):
    can_override = True

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._project = Project(workspace)
        self._recorder = Recorder(workspace)

    async def list_tests(self, paths: Sequence[str] | None = None) -> list[ListedTest]:
        await self._recorder.prepare()
        by_id = defaultdict(list)
        tests = await self._project.configured_tests()
        tied = ties(tests)
        for test in tests:
            for id, case in zip(test.ids, test.cases or [Case(test.name, test.source)], strict=True):
                by_id[id].append(self._listing(id, test, case, tied.get(test.name, "")))
        # Of tests that share an id, one that runs stands for all.
        return [min(same, key=lambda t: (t.off is Status.DISABLED, bool(t.off))) for same in by_id.values()]

    def _listing(self, id: str, test: CTest, case: Case, tie: str) -> ListedTest:
        # Past the project's own functions, to the CMakeLists.txt that called them.
        places = [
            (frame.file, frame.line) for frame in test.backtrace if frame.file.endswith("CMakeLists.txt")
        ]
        if case.source:
            places.insert(0, (str(self._project.folder / case.source[0]), case.source[1]))
        inside = ((in_repository(self.workspace.checkout.root, file), line) for file, line in places)
        path, line = next((place for place in inside if place[0]), (None, None))
        listed = ListedTest(id=id, path=path, line=line, tie=tie)
        if test.disabled or case.disabled:
            return listed.model_copy(update={"off": Status.DISABLED, "reason": "DISABLED"})
        if test.will_fail:
            return listed.model_copy(update={"off": Status.EXPECTED_FAILURE, "reason": "WILL_FAIL"})
        return listed

    async def run(self, tests: Sequence[ListedTest]) -> AsyncGenerator[Result, None]:
        ids, root = self.workspace.overridden, self.workspace.checkout.root
        known = [overridden(test, ids, root) for test in await self._project.built_tests()]
        self.workspace.before_tests()
        by_id = _by_id(known)
        parts: dict[str, list[Result]] = {test.id: [] for test in tests}
        for id in parts:
            if id not in by_id:
                yield Result(id=id, status=Status.NOT_RUN, message="CTest does not find this test")
        wanted = dict.fromkeys(test for id in parts for test in by_id.get(id, ()))
        steps = [
            Step(test, tuple(case for case in test.cases if test.case_id(case.name) in parts))
            for test in in_order(with_fixtures(list(wanted), known))
        ]
        unplanned = []
        async with aclosing(self._run_steps(steps)) as results:
            async for result in results:
                if result.id in parts:
                    parts[result.id].append(result)
                    if len(parts[result.id]) == len(by_id[result.id]) or result.status in _MAY_HARM_DEVICE:
                        yield worst(parts.pop(result.id))
                elif _is_bad(result) and any(test["FIXTURES_CLEANUP"] for test in by_id[result.id]):
                    unplanned.append(result)
        if unplanned:
            raise SuiteError(f"The fixture cleanup {unplanned[0].id} did not pass", clipped(unplanned[0].log))

    async def _run_steps(self, steps: Sequence[Step]) -> AsyncGenerator[Result, None]:
        suite = self.workspace.suite
        # A batch reports only when it ends, and early results tell the bot that a job is worth splitting.
        size = workers = suite.workers or 1
        if not suite.workers and any(arg.startswith(("-j", "--parallel")) for arg in suite.args):
            size = _BATCH
        if size > 1:  # A disabled test ends a batch, which would leave workers idle.
            off = {s: [r for r in _without_running(s, {}) if r.status is Status.DISABLED] for s in steps}
            for result in chain.from_iterable(off.values()):
                yield result
            steps = [left for step in steps if (left := _remainder(step, off[step] or None))]
        waiting = deque(steps)
        broken: dict[str, Result] = {}
        while waiting:
            if known := _without_running(waiting[0], broken):
                batch, results = [waiting[0]], {waiting.popleft(): known}
            else:
                batch = []
                while waiting and len(batch) < size and not _without_running(waiting[0], broken):
                    batch.append(waiting.popleft())
                results = await run_batch(self.workspace, batch)
                size = min(4 * size, workers * _BATCH, _LARGEST_BATCH)
            waiting.extendleft(filter(None, (_remainder(step, results.get(step)) for step in batch[::-1])))
            ended = [(step.test, result) for step in results for result in results[step]]
            # The caller may stop at a crash, so the others go first.
            for test, result in sorted(ended, key=lambda each: each[1].status in _MAY_HARM_DEVICE):
                if _is_bad(result):
                    broken |= dict.fromkeys(test["FIXTURES_SETUP"], result)
                yield result

    async def footprints(self, tests: Sequence[ListedTest]) -> Footprints | None:
        if found := await self._recorder.footprints({test.id for test in tests}):
            found.environment = toolchain(self._project, self.workspace.checkout.root)
        return found

    async def environment(self, names: Collection[str]) -> Mapping[str, str]:
        await self._project.built_tests()  # A change that no test executes must still build.
        return toolchain(self._project, self.workspace.checkout.root)

    async def reach(self, changed: Sequence[str]) -> Reach | None:
        tests = await self._project.built_tests()  # CTest gives no command for a test that is not built.
        if self._project.targets is None:
            return None
        root = self.workspace.checkout.root

        def read(path: str, limit: int) -> bytes | None:
            try:
                return read_inside(root, Path(path), limit)
            except KernelgateError:
                return None

        # CMake is started in the root, and so knows it by its real path.
        paths = {str(root.resolve() / path): path for path in changed}
        reach = trace(paths, self._project.targets, tests, read)
        return replace(reach, tests=frozenset(id for t in tests if t.id in reach.tests for id in t.ids))


def _by_id(tests: Sequence[CTest]) -> dict[str, list[CTest]]:
    by_id = defaultdict(list)
    for test in tests:
        for id in dict.fromkeys(test.ids):
            by_id[id].append(test)
    return dict(by_id)


def _remainder(step: Step, results: Iterable[Result] | None) -> Step | None:
    """Return what is left of a step: all if it did not run, or the cases that its process did not reach."""
    if results is None:
        return step
    done = {result.id for result in results}
    left = tuple(case for case in step.cases if step.test.case_id(case.name) not in done)
    return Step(step.test, left) if left else None


def _is_bad(result: Result) -> bool:
    return result.status.is_failure or result.status is Status.NOT_RUN


def _without_running(step: Step, broken: dict[str, Result]) -> list[Result]:
    """Return the results that need no run: the whole step's, or those of its disabled cases."""
    test = step.test
    ids = list(dict.fromkeys(test.case_id(case.name) for case in step.cases)) or [test.id]
    setup = next((broken[fixture] for fixture in test["FIXTURES_REQUIRED"] if fixture in broken), None)
    enabled = {test.case_id(case.name) for case in step.cases if not case.disabled}
    if off := [id for id in ids if test.disabled or (step.cases and id not in enabled)]:
        return [Result(id=id, status=Status.DISABLED, message="DISABLED") for id in off]
    if setup:
        status = Status.FAILED if setup.status is Status.UNEXPECTED_PASS else setup.status
        message = f"Its fixture's setup, {setup.id}, did not pass\n{setup.message}".strip()
        return [Result(id=id, status=status, message=message, log=setup.log, in_setup=True) for id in ids]
    if not test.command:
        return [Result(id=test.id, status=Status.NOT_RUN, message="Its executable is missing")]
    return []
