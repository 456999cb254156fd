"""What one job teaches the next."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from kernelgate.engine.branches.evidence import base_results_from, flaky_evidence
from kernelgate.engine.verdict.evidence import cacheable
from kernelgate.model.jobs import Hints, TestJob, TestSpec
from kernelgate.model.protocol import STOPPED_AT_LIMIT
from kernelgate.model.results import Result
from kernelgate_bot.store import branches, history, runs
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import CellHistory, PastResult, StoredJob, TaskKind, TestHistory
from kernelgate_bot.store.runs import Brief

_RECENT_RESULTS = 20


def learn(known: CellHistory, job: TestJob, run_id: int, seconds: float, *, on_branch: bool) -> CellHistory:
    """Return the history with the results of a job that took `seconds`. Only a branch's job drops tests."""
    report = job.report
    paths = {test.id: test.path for test in report.planned}
    ties = {test.id: test.tie for test in report.planned}
    whole = on_branch and job.spec.selection.everything and not (job.spec.narrowed or report.problems)
    whole = whole and not any(saving.tests for saving in report.savings)
    kept = {*paths, *job.spec.exclude}
    tests = {test: past for test, past in known.tests.items() if test in kept or not whole}
    outcomes: defaultdict[str, set[bool]] = defaultdict(set)
    for result in (result for result in (*report.results, *report.reruns) if not result.alone):
        outcomes[result.id].add(result.status.is_failure)
    on_base = {result.id: result.status.is_failure for result in report.base_results if not result.alone}
    if on_branch:
        on_base = {test: failed == {True} for test, failed in outcomes.items()}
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
    if any(problem.summary.startswith(STOPPED_AT_LIMIT) for problem in job.report.problems):
        return  # What ran while memory or space ran out is no evidence.
    cell, repository_id = job.spec.cell, job.repository_id
    run = await runs.brief(tx, job.run_id)
    if (
        not (job.trusted and isinstance(job.spec, TestSpec) and job.spec.suite)
        or run.kind is TaskKind.BISECTION
    ):
        return
    await tx.lock(f"history {repository_id} {cell}")
    on_branch, (done,) = run.kind is TaskKind.BRANCH, TestJob.among([job])
    is_source = on_branch and run.subject == await branches.history_source(tx, repository_id)
    # Until a watched branch has had a full run, any trusted run is better than no durations.
    if is_source or not await branches.has_durations(tx, repository_id):
        known = await history.of_cell(tx, repository_id, cell)
        known = learn(known, done, job.run_id, seconds, on_branch=is_source)
        await history.save(tx, repository_id, cell, known)
        if is_source:
            await _renew_flaky(tx, job, run.subject, known, flaky_evidence(done.report))
    if base_sha and _shares_baseline(job):
        results = job.report.base_results
        await _renew(tx, job, base_sha, {result.id for result in results}, cacheable(results))
    if on_branch:
        results = tuple(base_results_from(done.report))
        await _renew(tx, job, job.commit, {result.id for result in job.report.results}, results)


async def _renew(
    tx: Transaction, job: StoredJob, commit: str, renewed: Collection[str], results: Sequence[Result]
) -> None:
    if job.device and renewed:
        await history.renew_baseline(
            tx, job.repository_id, commit, job.spec.cell, job.device, renewed, results
        )


async def _baseline(tx: Transaction, job: StoredJob, commit: str) -> tuple[Result, ...]:
    return (
        await history.baseline(tx, job.repository_id, commit, job.spec.cell, job.device) if job.device else ()
    )


async def _renew_flaky(
    tx: Transaction, job: StoredJob, branch: str, known: CellHistory, evidence: Sequence[Result]
) -> None:
    """Store new evidence, and drop that of the tests whose recent results are all steady."""
    held = {result.id for result in await _baseline(tx, job, history.flaky_on(branch))}
    steady = {test for test in held if not any(p.flaky for p in known.tests.get(test, TestHistory()).recent)}
    await _renew(tx, job, history.flaky_on(branch), steady | {result.id for result in evidence}, evidence)


async def hints_for(tx: Transaction, job: StoredJob, run: Brief) -> Hints:
    tests = (await history.of_cell(tx, job.repository_id, job.spec.cell)).tests
    base_results: tuple[Result, ...] = ()
    flaky: tuple[Result, ...] = ()
    if run.base_sha and _shares_baseline(job) and not run.round:
        base_results = await _baseline(tx, job, run.base_sha)
        flaky = await _baseline(tx, job, history.flaky_on(run.base_ref))
    return Hints(
        seconds={test: past.seconds for test, past in tests.items()},
        base_results=base_results,
        flaky_on_base=flaky,
        distrust_caches=run.round > 0,
        claims_fix=run.claims_fix,
        failing_on_base=tuple(test for test, past in tests.items() if past.failing_on_base),
    )
