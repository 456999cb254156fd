"""What one job teaches the next."""

from collections import defaultdict

from kernelgate.engine.verdict.evidence import cacheable
from kernelgate.model.jobs import Hints, TestJob, TestSpec
from kernelgate.model.protocol import STOPPED_AT_LIMIT
from kernelgate.model.results import Result
from kernelgate_bot.store import history
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import CellHistory, PastResult, StoredJob, TestHistory
from kernelgate_bot.store.runs import Brief

_RECENT_RESULTS = 20


def learn(known: CellHistory, job: TestJob, run_id: int, seconds: float) -> CellHistory:
    """Return the history with the results of a job that took `seconds`."""
    report = job.report
    paths = {test.id: test.path for test in report.planned}
    ties = {test.id: test.tie for test in report.planned}
    whole = job.spec.selection.everything and not (job.spec.narrowed or job.spec.exclude or report.problems)
    tests = {test: past for test, past in known.tests.items() if test in paths or not whole}
    outcomes: defaultdict[str, set[bool]] = defaultdict(set)
    for result in (result for result in (*report.results, *report.reruns) if not result.alone):
        outcomes[result.id].add(result.status.is_failure)
    on_base = {result.id: result.status.is_failure for result in report.base_results if not result.alone}
    for result in report.results:
        past = tests.get(result.id) or TestHistory()
        latest = PastResult(run_id=run_id, status=result.status, flaky=len(outcomes[result.id]) > 1)
        tests[result.id] = TestHistory(
            path=paths.get(result.id),
            tie=ties.get(result.id, ""),
            seconds=round(result.seconds, 3) if result.status.ran else past.seconds,
            results=" ".join([*past.results.split(), latest.word][-_RECENT_RESULTS:]),
            failing_on_base=on_base.get(result.id, past.failing_on_base),
        )
    testing = sum(result.seconds for result in (*report.results, *report.reruns, *report.base_results))
    testing /= (job.spec.suite and job.spec.suite.workers) or 1
    return CellHistory(setup_seconds=max(0, seconds - testing), tests=tests)


def _shares_baseline(job: StoredJob) -> bool:
    """Return whether the job gives the merge base as many devices as other jobs do."""
    base = job.spec.base_suite if isinstance(job.spec, TestSpec) else None
    return base is None or base.device_count == job.spec.device_count


async def remember(tx: Transaction, job: StoredJob, base_sha: str | None, seconds: float) -> None:
    """Keep a job's results for later ones, unless an outsider's code could have written them."""
    cell = job.spec.cell
    if any(problem.summary.startswith(STOPPED_AT_LIMIT) for problem in job.report.problems):
        return  # What ran while memory or space ran out is no evidence.
    if not job.trusted or not isinstance(job.spec, TestSpec) or job.spec.suite is None:
        return
    await tx.lock(f"history {job.repository_id} {cell}")
    known = await history.of_cell(tx, job.repository_id, cell)
    await history.save(
        tx, job.repository_id, cell, learn(known, TestJob.among([job])[0], job.run_id, seconds)
    )
    if base_sha and job.device and _shares_baseline(job) and (results := job.report.base_results):
        renewed = {result.id for result in results}
        await history.renew_baseline(
            tx, job.repository_id, base_sha, cell, job.device, renewed, cacheable(results)
        )


async def hints_for(tx: Transaction, job: StoredJob, run: Brief) -> Hints:
    tests = (await history.of_cell(tx, job.repository_id, job.spec.cell)).tests
    base_results: tuple[Result, ...] = ()
    if run.base_sha and job.device and _shares_baseline(job) and not run.round:
        base_results = await history.baseline(tx, job.repository_id, run.base_sha, job.spec.cell, job.device)
    return Hints(
        seconds={test: past.seconds for test, past in tests.items()},
        base_results=base_results,
        distrust_caches=run.round > 0,
        claims_fix=run.claims_fix,
        failing_on_base=tuple(test for test, past in tests.items() if past.failing_on_base),
    )
