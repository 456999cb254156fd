"""Gathering the evidence about a job's failures, from which the verdict decides whose they are."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from kernelgate.engine.verdict.blame import Runs, blame
from kernelgate.engine.verdict.model import Blame
from kernelgate.model.results import ListedTest, Result, Status, TestReport
from kernelgate_runner.jobs.baseline import BASE_RUNS, Baseline
from kernelgate_runner.jobs.selection import Choice
from kernelgate_runner.jobs.trials import Trials, order_hashes, rounds

HEAD_RUNS = 4
INTERMITTENT_RUNS = 10
"""Runs on each side of a test that both passes and fails, to compare how often."""
MOST_BASE_RUNS = 20
"""Runs on the base in search of a failure that the head shows only sometimes."""
RUN_ALONE = 50
RUN_ALONE_WITHOUT_BASE = 5
TIMEOUTS = 3
CAUSES = 3


class Failures:
    """The failures of a run of `tests` in this order. `after_others` says that it was not the job's first."""

    def __init__(
        self,
        tests: Sequence[ListedTest],
        failures: Mapping[str, Result],
        trials: Trials,
        base: Baseline,
        emit: Callable[[TestReport], None],
        *,
        after_others: bool = False,
    ) -> None:
        self._trials, self._base, self._emit = trials, base, emit
        self._order = order_hashes(tests, trials.adapter.deal(tests))
        self._first_failure = None if after_others else next(iter(failures), None)
        self._results = defaultdict(list, {test_id: [result] for test_id, result in failures.items()})
        self._hung = [test_id for test_id, result in failures.items() if result.status is Status.TIMED_OUT]
        self._tests = tests
        self._alone: dict[str, Result] = {}
        self._open = [t.id for t in tests if t.id in failures and t.id not in self._hung[TIMEOUTS:]]

    async def reproduce(self, *, has_base: bool) -> None:
        """Run the failures again at the head, alone and in the same order, and name the tests they need."""
        failed = set(self._open)
        ran_alone = [test for test in self._tests[:1] if test.id == self._first_failure]
        later = [test for test in self._tests[len(ran_alone) :] if test.id in failed]
        self._alone = await self._trials.alone(later, RUN_ALONE if has_base else RUN_ALONE_WITHOUT_BASE)
        passed = [test_id for test_id, result in self._alone.items() if result.status is Status.PASSED]
        self._open = [test_id for test_id in self._open if not self._settle_from_cache(test_id)]
        await self._rerun({*passed, *(self._open if has_base else ())}, HEAD_RUNS)
        causes = await self._causes([i for i in passed if self._head(i).always_fails and i not in self._hung])
        self._report(r.model_copy(update={"cause": causes.get(i, "")}) for i, r in self._alone.items())

    async def compare(self, choice: Choice) -> None:
        """Run the failures on the base, as often as an excuse could need."""
        for test_id in self._open:
            cached = self._base.cached(test_id, self._order[test_id])
            if all(result.status is Status.PASSED for result in cached):
                self._base.recall(cached)
        await self._run_on_base(choice, self._open, BASE_RUNS)
        unsteady = [i for i in self._open if self._head(i).intermittent or self._on_base(i).intermittent]
        await self._run_on_base(choice, unsteady, INTERMITTENT_RUNS)
        for test_id in unsteady:
            if self._head(test_id).intermittent and not self._on_base(test_id).failures:
                self._base.recall_flaky(test_id, self._order[test_id])
        await self._base.close()  # One side at a time holds the device.
        await self._rerun([i for i in unsteady if self._on_base(i).failures], INTERMITTENT_RUNS)
        await self._trials.adapter.close()
        unseen = [i for i in unsteady if self._head(i).intermittent and self._blame(i) is Blame.NEW]
        await self._run_on_base(choice, unseen, MOST_BASE_RUNS)
        # Only the run alone is missing for these to count as already failing.
        alike = [i for i in self._open if self._on_base(i).always_fails]
        await self._base.alone(choice, [i for i in alike if self._blame(i) is Blame.NO_BASELINE], RUN_ALONE)

    @property
    def all_known(self) -> bool:
        """Whether there are failures, and the base has shown each of them."""
        known = (Blame.ALREADY_FAILING, Blame.FLAKY)
        return bool(self._results) and all(self._blame(test_id) in known for test_id in self._results)

    def _settle_from_cache(self, test_id: str) -> bool:
        """Report the cached base results if they show that the test is already failing. Say if they do."""
        cached = self._base.cached(test_id, self._order[test_id])
        if settled := self._blame(test_id, Runs.of(cached)) is Blame.ALREADY_FAILING:
            self._base.recall(cached)
        return settled

    async def _rerun(self, test_ids: Collection[str], runs: int) -> None:
        """Repeat the job's order, less the tests that hung, until each of these has run `runs` times."""
        for _ in rounds(runs - 1):
            wanted = {i for i in test_ids if len(self._head(i).in_order) < runs}.difference(self._hung)
            if not wanted:
                return
            results = await self._trials.run(_up_to(wanted, self._tests, without=self._hung))
            self._report(
                r.model_copy(update={"order": self._order[i]}) for i, r in results.items() if i in wanted
            )

    async def _causes(self, test_ids: Sequence[str]) -> dict[str, str]:
        """Return for each test that passes alone the earlier one after which it fails."""
        causes: dict[str, str] = {}
        for _ in rounds(CAUSES):
            if not (left := [i for i in test_ids if i not in causes]):
                break
            *before, test = _up_to({left[0]}, self._tests, without=self._hung)
            if not before:
                break
            cause = await self._trials.find_cause(test, before)
            causes[test.id] = cause.id
            if others := set(left[1:]):
                results = await self._trials.run([cause, *(t for t in self._tests if t.id in others)])
                causes |= {i: cause.id for i, r in results.items() if i in others and r.status.is_failure}
        return causes

    async def _run_on_base(self, choice: Choice, test_ids: Collection[str], runs: int) -> None:
        """Run the base's own order until each of these has run `runs` times. A test may hang there once."""
        for _ in rounds(runs):
            done = {test_id: self._base.results(test_id) for test_id in test_ids}
            hung = [i for i, results in done.items() if any(r.status is Status.TIMED_OUT for r in results)]
            hung += [i for i in self._hung if done.get(i) or i not in done]
            wanted = {i for i, results in done.items() if len(results) < runs}.difference(hung)
            tests = _up_to(wanted, await self._base.taken(choice), without=hung) if wanted else []
            if not tests:
                return
            await self._base.run(tests, {test_id: self._order[test_id] for test_id in wanted})

    def _report(self, results: Iterable[Result]) -> None:
        if reruns := tuple(results):
            for result in reruns:
                self._results[result.id].append(result)
            self._emit(TestReport(reruns=reruns))

    def _head(self, test_id: str) -> Runs:
        return Runs(Runs.of(self._results[test_id]).in_order, self._alone.get(test_id))

    def _on_base(self, test_id: str) -> Runs:
        return Runs.of(self._base.results(test_id))

    def _blame(self, test_id: str, base: Runs | None = None) -> Blame | None:
        after_failure = test_id != self._first_failure
        return blame(self._head(test_id), base or self._on_base(test_id), after_failure=after_failure).blame


def _up_to(
    wanted: Collection[str], tests: Sequence[ListedTest], without: Collection[str]
) -> list[ListedTest]:
    """Return the tests as far as the last wanted one."""
    last = max((position for position, test in enumerate(tests) if test.id in wanted), default=-1)
    return [test for test in tests[: last + 1] if test.id not in without]
