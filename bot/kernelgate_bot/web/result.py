"""One test of a run: its logs, why it was picked, and its history."""

from typing import NamedTuple

from aiohttp import web

from kernelgate.engine.verdict.model import Outcome
from kernelgate.globs import id_matches
from kernelgate.model.jobs import Cell, TestJob
from kernelgate.model.results import Result
from kernelgate_bot.publish.picks import picks_of
from kernelgate_bot.publish.report import reproduce_command, retest_command
from kernelgate_bot.store import overview, runs
from kernelgate_bot.store.rows import PastResult, Repo
from kernelgate_bot.subject import State
from kernelgate_bot.web.filters import Filter
from kernelgate_bot.web.flakiness import recent_results
from kernelgate_bot.web.run import open_run
from kernelgate_bot.web.visit import Hidden, Visit


class Attempt(NamedTuple):
    """What one job saw of a test. Another job of the cell may have had another driver."""

    job: TestJob
    head: list[Result]
    base: list[Result]
    counts: bool


def _attempts(state: State, cell: Cell, test_id: str, outcome: Outcome | None) -> list[Attempt]:
    """Return the job whose result counts, then the others that ran the test, newest first."""
    found = []
    for job in (job for job in reversed(state.tests) if job.spec.cell == cell):
        head = [each for each in (*job.report.results, *job.report.reruns) if each.id == test_id]
        base = [each for each in job.report.base_results if each.id == test_id]
        if head or base:
            found.append(Attempt(job, head, base, any(outcome and each is outcome.result for each in head)))
    return sorted(found, key=lambda attempt: not attempt.counts)


def why_picked(state: State, suite: str, test_id: str, path: str | None) -> list[str]:
    picks = next((each for each in picks_of(state) if each.suite == suite), None)
    if picks is None:
        return []
    own = [
        each.reason
        for each in picks.tests
        if each.id == test_id
        or (each.id == each.path == path if each.path else id_matches(test_id, [each.id]))
    ]
    if own or not picks.whole_reason:
        return list(dict.fromkeys(own))
    return [f"the whole suite runs: {picks.whole_reason}" if picks.whole else picks.whole_reason]


async def _history(visit: Visit, repo: Repo, cell: Cell, test_id: str) -> list[tuple[PastResult, runs.Brief]]:
    """Return the test's recent results, each with the run that it comes from."""
    async with visit.site.database.read() as tx:
        stored = (await overview.history_texts(tx, repo.id, cell)).get(cell, "{}")
    recent = await visit.site.aside(lambda: recent_results(stored, test_id))
    async with visit.site.database.read() as tx:
        known = await runs.briefs(tx, repo.id, {past.run_id for past in recent})
    return [(past, known[past.run_id]) for past in recent if past.run_id in known]


async def show_test(visit: Visit) -> web.Response:
    repo, snapshot, outlook = await open_run(visit)
    request, state, grid = visit.request, snapshot.state, snapshot.grid
    row = await visit.site.aside(lambda: grid.by_key.get(request.match_info["test"]))
    if row is None:
        raise Hidden
    asked = Filter.read(request.query, grid.choices)
    fitting = {column: entry for column, entry in row.entries.items() if asked.admits(*column)}
    column = row._replace(entries=fitting or row.entries).worst
    cell, outcome = Cell(row.suite, *column), row.entries[column].outcome
    path = outcome.path if outcome and outcome.path else row.id.partition("::")[0]
    return await visit.render(
        "test",
        repo=repo,
        snapshot=snapshot,
        state=state,
        outlook=outlook,
        row=row,
        asked=asked,
        column=column,
        wanted=Filter.carried(request.query, grid.choices),
        attempts=await visit.site.aside(lambda: _attempts(state, cell, row.id, outcome)),
        reasons=await visit.site.aside(lambda: why_picked(state, row.suite, row.id, path)),
        history=await _history(visit, repo, cell, row.id),
        commands=(reproduce_command(outcome), retest_command(outcome)) if outcome else None,
    )
