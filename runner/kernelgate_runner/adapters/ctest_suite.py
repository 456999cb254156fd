"""CTest suites. An id is CTest's name for the test, or `name::Suite.Case` inside a GoogleTest binary."""

from collections import defaultdict, deque
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from pathlib import Path

from kernelgate.errors import KernelgateError
from kernelgate.model.results import ListedTest, Result, Status
from kernelgate_runner.adapters.base import Adapter, Reach, SuiteError, Workspace
from kernelgate_runner.adapters.ctest.batches import run_batch
from kernelgate_runner.adapters.ctest.listing import CTest
from kernelgate_runner.adapters.ctest.ordering import in_order, with_fixtures
from kernelgate_runner.adapters.ctest.project import Project
from kernelgate_runner.adapters.ctest.reaching import trace
from kernelgate_runner.adapters.reports import in_repository, worst
from kernelgate_runner.environments.contained import read_inside

_BATCH = 32
_MAY_HARM_DEVICE = (Status.CRASHED, Status.TIMED_OUT)


class CTestAdapter(Adapter):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._project = Project(workspace)

    async def list_tests(self, paths: Sequence[str] | None = None) -> list[ListedTest]:
        return [self._listing(same) for same in _by_id(await self._project.configured_tests()).values()]

    def _listing(self, same: Sequence[CTest]) -> ListedTest:
        test = min(same, key=lambda test: (test.disabled, test.will_fail))
        # Past the project's own functions, to the CMakeLists.txt that called them.
        places = [
            (frame.file, frame.line) for frame in test.backtrace if frame.file.endswith("CMakeLists.txt")
        ]
        if test.source:
            places.insert(0, (str(self._project.folder / test.source[0]), test.source[1]))
        inside = [(in_repository(self.workspace.checkout.root, file), line) for file, line in places]
        path, line = next((place for place in inside if place[0]), (None, None))
        listed = ListedTest(id=test.id, path=path, line=line)
        if test.disabled:
            return listed.model_copy(update={"off": Status.DISABLED, "reason": "DISABLED"})
        if test.will_fail:
            return listed.model_copy(update={"off": Status.EXPECTED_FAILURE, "reason": "WILL_FAIL"})
        return listed

    async def run(self, tests: Sequence[ListedTest]) -> AsyncGenerator[Result, None]:
        known = await self._project.built_tests()
        by_id = _by_id(known)
        parts: dict[str, list[Result]] = {test.id: [] for test in tests}
        for id in parts:
            if id not in by_id:
                yield Result(id=id, status=Status.NOT_RUN, message="CTest does not find this test")
        steps = in_order(with_fixtures([test for id in parts for test in by_id.get(id, ())], known))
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
            raise SuiteError(f"The fixture cleanup {unplanned[0].id} did not pass", unplanned[0].log)

    async def _run_steps(self, steps: Sequence[CTest]) -> AsyncGenerator[Result, None]:
        waiting = deque(steps)
        broken: dict[str, Result] = {}
        while waiting:
            if result := _without_running(waiting[0], broken):
                results = {waiting.popleft(): result}
            else:
                batch: list[CTest] = []
                while waiting and len(batch) < _BATCH and not _without_running(waiting[0], broken):
                    batch.append(waiting.popleft())
                results = await run_batch(self.workspace, batch)
                waiting.extendleft(test for test in reversed(batch) if test not in results)
            # The caller may stop at a crash, so the others go first.
            for test in sorted(results, key=lambda test: results[test].status in _MAY_HARM_DEVICE):
                if _is_bad(results[test]):
                    broken |= dict.fromkeys(test["FIXTURES_SETUP"], results[test])
                yield results[test]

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
        return trace(paths, self._project.targets, tests, read)


def _by_id(tests: Sequence[CTest]) -> dict[str, list[CTest]]:
    by_id = defaultdict(list)
    for test in tests:
        by_id[test.id].append(test)
    return dict(by_id)


def _is_bad(result: Result) -> bool:
    return result.status.is_failure or result.status is Status.NOT_RUN


def _without_running(test: CTest, broken: dict[str, Result]) -> Result | None:
    if test.disabled:
        return Result(id=test.id, status=Status.DISABLED, message="DISABLED")
    for fixture in test["FIXTURES_REQUIRED"]:
        if setup := broken.get(fixture):
            status = Status.FAILED if setup.status is Status.UNEXPECTED_PASS else setup.status
            message = f"Its fixture's setup, {setup.id}, did not pass\n{setup.message}".strip()
            return Result(id=test.id, status=status, message=message, log=setup.log)
    if not test.command:
        return Result(id=test.id, status=Status.NOT_RUN, message="Its executable is missing")
    return None
