"""A run's page and its downloads."""

from aiohttp import web

from kernelgate.engine.conclusion import summarize
from kernelgate.engine.probe_results import probed_markers
from kernelgate.engine.verdict.tallies import describe_cell
from kernelgate_bot.publish.picks import picks_of
from kernelgate_bot.store.rows import Repo
from kernelgate_bot.web.artifacts import artifacts_of
from kernelgate_bot.web.exports import as_json, as_junit, device_models
from kernelgate_bot.web.filters import Filter
from kernelgate_bot.web.outlook import Outlook, outlook_of
from kernelgate_bot.web.rendering import download, page_of
from kernelgate_bot.web.snapshots import Snapshot
from kernelgate_bot.web.visit import Hidden, Visit

_ROWS_PER_PAGE = 100
_ENTRIES_PER_PAGE = 1500
_FORMATS = {"junit.xml": (as_junit, "application/xml"), "results.json": (as_json, "application/json")}


async def open_run(visit: Visit) -> tuple[Repo, Snapshot, Outlook]:
    repo = await visit.repository()
    snapshot = await visit.site.snapshots.get(repo.id, int(visit.request.match_info["run"]))
    if snapshot is None:
        raise Hidden
    async with visit.site.database.read() as tx:
        return repo, snapshot, await outlook_of(tx, snapshot.state.run, snapshot.summary)


async def show_run(visit: Visit) -> web.Response:
    repo, snapshot, outlook = await open_run(visit)
    state, query, choices = snapshot.state, visit.request.query, snapshot.grid.choices
    wanted = Filter.read(query, choices)
    grid = await visit.site.aside(lambda: snapshot.grid.narrowed(wanted))
    rows, counts = await visit.site.aside(lambda: (grid.showing(wanted.show), grid.counts))
    size = min(_ROWS_PER_PAGE, _ENTRIES_PER_PAGE // max(1, len(grid.columns)) + 1)
    return await visit.render(
        "run",
        repo=repo,
        snapshot=snapshot,
        state=state,
        outlook=outlook,
        wanted=wanted,
        choices=choices,
        unknown=wanted.unknown(choices),
        counts=counts,
        columns=grid.columns,
        page=page_of(rows, query.get("page", ""), size),
        probes=probed_markers(state.jobs),
        artifacts=await artifacts_of(visit, state.jobs),
        picks=await visit.site.aside(lambda: picks_of(state)),
        describe_cell=describe_cell,
        device_models=device_models,
        today=snapshot.summary and await visit.site.aside(lambda: summarize(state)),
    )


async def download_run(visit: Visit) -> web.Response:
    _, snapshot, outlook = await open_run(visit)
    name, summary = visit.request.match_info["file"], snapshot.summary
    if summary is None or name not in _FORMATS:
        raise Hidden
    write, kind = _FORMATS[name]
    body = await visit.site.aside(lambda: write(snapshot.state, summary, outlook))
    return download(f"run-{snapshot.state.run.id}-{name}", kind, body)
