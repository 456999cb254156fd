"""The watched branches, the device time that selection saved, and its misses."""

from aiohttp import web

from kernelgate.engine.branches.bisection import diagnose
from kernelgate_bot.store import branches, runs
from kernelgate_bot.store.rows import TaskKind
from kernelgate_bot.store.tracking import DAY
from kernelgate_bot.web.checks import read_checks
from kernelgate_bot.web.rendering import page_of
from kernelgate_bot.web.visit import Visit

_CULPRITS_PER_PAGE = 50


async def show_branches(visit: Visit) -> web.Response:
    repo = await visit.repository()
    async with visit.site.database.read() as tx:
        rows, current = await branches.all_in(tx, repo.id), await runs.current_in(tx, repo.id)
        totals, culprits = await branches.totals(tx, repo.id), await branches.culprits_in(tx, repo.id)
        latest = {run.subject: run for run in current if run.kind is TaskKind.BRANCH}
        checks = await read_checks(tx, repo.id, {run.head_sha for run in latest.values()})
        since = tx.now() - branches.SAVINGS_DAYS * DAY
    return await visit.render(
        "branches",
        repo=repo,
        rows=rows,
        latest=latest,
        checks=checks,
        diagnose=diagnose,
        totals=totals,
        days=branches.SAVINGS_DAYS,
        misses=len({each.pull for each in culprits if each.missed and each.found_at >= since}),
        page=page_of(culprits, visit.request.query.get("page", ""), _CULPRITS_PER_PAGE),
    )
