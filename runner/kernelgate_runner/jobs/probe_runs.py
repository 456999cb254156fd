"""Listing and running a suite's tests for a probe job."""

from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace

from kernelgate.globs import id_matches
from kernelgate.model.results import ListedTest, Result, Status
from kernelgate_runner.adapters.base import Adapter, Workspace
from kernelgate_runner.adapters.registry import adapter_for
from kernelgate_runner.environments.base import Environment
from kernelgate_runner.jobs.probe_outcomes import is_off, listed_off
from kernelgate_runner.jobs.unmarking import Unmarker


class ProbeRuns:
    def __init__(self, workspace: Workspace, environment: Environment, count: int) -> None:
        self.workspace = workspace
        self.unmarker = Unmarker(workspace.checkout.root)
        self.listing: dict[str, ListedTest] = {}
        """The tests with every marker in place."""
        self.health_error: str | None = None
        self._environment, self._count = environment, count
        self._with_markers: dict[str, Result] = {}

    @asynccontextmanager
    async def adapter(self, overridden: frozenset[str] = frozenset()) -> AsyncIterator[Adapter]:
        """Open an adapter. Each builds once and keeps what it imported, so every edit needs a new one."""
        adapter = adapter_for(replace(self.workspace, overridden=overridden))
        try:
            yield adapter
        finally:
            await adapter.close()

    async def list_tests(self) -> None:
        async with self.adapter() as adapter:
            self.listing = {test.id: test for test in await self.listed(adapter, None)}

    async def listed(self, adapter: Adapter, paths: Sequence[str] | None) -> list[ListedTest]:
        return [test for test in await adapter.list_tests(paths) if self.in_variant(test.id)]

    def in_variant(self, test_id: str) -> bool:
        globs = self.workspace.variant.tests
        return not globs or id_matches(test_id, globs)

    async def with_markers(self, tests: Sequence[ListedTest]) -> list[Result]:
        """Return the tests' results in the unchanged checkout, running those that the listing leaves open."""
        on = [test for test in tests if not test.off]
        if unknown := [test for test in on if test.id not in self._with_markers]:
            async with self.adapter() as adapter:
                self._with_markers |= {result.id: result for result in await self.run(adapter, unknown)}
        return [*listed_off(tests), *(self._with_markers[test.id] for test in on)]

    async def rounds(
        self, adapter: Adapter, tests: Sequence[ListedTest], first: list[Result]
    ) -> list[list[Result]]:
        """Run tests again after their `first` results until that is enough, one hangs, or none is on."""
        rounds = [first]
        while len(rounds) < self._count and not self.health_error:
            if any(result.status is Status.TIMED_OUT for result in rounds[-1]) or all(
                map(is_off, rounds[-1])
            ):
                break
            rounds.append(await self.run(adapter, tests))
        return rounds

    async def run(self, adapter: Adapter, tests: Sequence[ListedTest]) -> list[Result]:
        """Run tests and return one result for each. Start no more once the health check fails."""
        results: dict[str, Result] = {}
        if tests:
            async with aclosing(adapter.run(tests)) as stream:
                async for result in stream:
                    results[result.id] = result
                    if result.status in (Status.CRASHED, Status.TIMED_OUT):
                        self.health_error = await self._environment.check_health()
                        if self.health_error:
                            break
        return [results.get(test.id) or _no_result(test) for test in tests]


def _no_result(test: ListedTest) -> Result:
    return Result(id=test.id, status=Status.NOT_RUN, message="the suite gave no result for it")
