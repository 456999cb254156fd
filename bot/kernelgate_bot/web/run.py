"""A run's grid, one test in it, and its downloads."""

from aiohttp import web

from kernelgate.engine.conclusion import summarize
from kernelgate.engine.probe_results import probed_markers
from kernelgate.globs import id_matches
from kernelgate.model.jobs import Cell
from kernelgate_bot.publish.picks import picks_of
from kernelgate_bot.publish.report import reproduce_command, retest_command, tally
from kernelgate_bot.store import overview, repositories
from kernelgate_bot.store.rows import Repo, TaskKind
from kernelgate_bot.subject import State
from kernelgate_bot.web.artifacts import artifacts_of
from kernelgate_bot.web.exports import as_json, as_junit
from kernelgate_bot.web.flakiness import recent_results
from kernelgate_bot.web.grid import Column, Filter
from kernelgate_bot.web.rendering import download, page_of
from kernelgate_bot.web.snapshots import Snapshot
from kernelgate_bot.web.visit import Hidden, Visit

_ROWS_PER_PAGE = 100
_ENTRIES_PER_PAGE = 1500
_FORMATS = {"junit.xml": (as_junit, "application/xml"), "results.json": (as_json, "application/json")}


async def _open(visit: Visit) -> tuple[Repo, Snapshot]:
    repo = await visit.repository()
    snapshot = await visit.site.snapshots.get(repo.id, int(visit.request.match_info["run"]))
    if snapshot is None:
        raise Hidden
    return repo, snapshot


async def show_run(visit: Visit) -> web.Response:
    repo, snapshot = await _open(visit)
    state, query = snapshot.state, visit.request.query
    pull = latest = None
    if state.run.kind is TaskKind.PULL:
        async with visit.site.database.read() as tx:
            pull = await repositories.pull(tx, repo.id, int(state.run.subject))
            latest = (await overview.current_runs(tx, repo.id, [pull.number])).get(pull.number)
    wanted = Filter(*(query.get(name, "") for name in ("q", "show", "device", "variant")))
    grid = await visit.site.aside(lambda: snapshot.grid.narrowed(wanted))
    size = min(_ROWS_PER_PAGE, _ENTRIES_PER_PAGE // max(1, len(grid.columns)) + 1)
    return await visit.render(
        "run",
        repo=repo,
        snapshot=snapshot,
        state=state,
        pull=pull,
        latest=latest,
        wanted=wanted,
        columns=grid.columns,
        page=page_of(grid.rows, query.get("page", ""), size),
        probes=probed_markers(state.jobs),
        reused={job.spec.cell: job.reused_from for job in state.tests if job.reused_from},
        artifacts=await artifacts_of(visit, state.jobs),
        picks=await visit.site.aside(lambda: picks_of(state)),
        tally=tally,
        today=snapshot.summary and await visit.site.aside(lambda: summarize(state)),
    )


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


async def show_test(visit: Visit) -> web.Response:
    repo, snapshot = await _open(visit)
    request, state = visit.request, snapshot.state
    row = await visit.site.aside(lambda: snapshot.grid.by_key.get(request.match_info["test"]))
    if row is None:
        raise Hidden
    asked = Column(request.query.get("device", ""), request.query.get("variant", ""))
    column = asked if asked in row.entries else row.worst
    cell, outcome = Cell(row.suite, *column), row.entries[column].outcome
    async with visit.site.database.read() as tx:
        history = (await overview.history_texts(tx, repo.id, cell)).get(cell, "{}")
    reports = [job.report for job in state.tests if job.spec.cell == cell]
    path = outcome.path if outcome and outcome.path else row.id.partition("::")[0]
    return await visit.render(
        "test",
        repo=repo,
        snapshot=snapshot,
        run=state.run,
        row=row,
        column=column,
        head=[each for r in reports for each in (*r.results, *r.reruns) if each.id == row.id],
        base=[each for r in reports for each in r.base_results if each.id == row.id],
        reasons=await visit.site.aside(lambda: why_picked(state, row.suite, row.id, path)),
        history=await visit.site.aside(lambda: recent_results(history, row.id)),
        commands=(reproduce_command(outcome), retest_command(outcome)) if outcome else None,
    )


async def download_run(visit: Visit) -> web.Response:
    _, snapshot = await _open(visit)
    name, summary = visit.request.match_info["file"], snapshot.summary
    if summary is None or name not in _FORMATS:
        raise Hidden
    write, kind = _FORMATS[name]
    body = await visit.site.aside(lambda: write(snapshot.state, summary))
    return download(f"run-{snapshot.state.run.id}-{name}", kind, body)
