"""The devices that test a repository."""

from aiohttp import web

from kernelgate.model.jobs import JobState
from kernelgate_bot.scheduler.roster import with_states
from kernelgate_bot.store import overview, runners
from kernelgate_bot.web.visit import Visit


async def show_runners(visit: Visit) -> web.Response:
    repo = await visit.repository()
    if not await visit.site.access.is_insider(visit.visitor, repo):
        cause = "session_ended" if visit.session_ended else "insiders_only"
        return await visit.render("refusal", 403, repo=repo, cause=cause, tab="runners")
    async with visit.site.database.read() as tx:
        now, in_service = tx.now(), await runners.in_service(tx)
        granted = await runners.granted(tx, [runner.id for runner in in_service])
        devices = sorted(await runners.devices_for(tx, repo.id), key=lambda each: each.device_id)
        devices += await runners.builders_for(tx, repo.id)
        running = await overview.open_jobs(tx, repo.id, JobState.RUNNING)
    return await visit.render(
        "runners",
        repo=repo,
        runners=[
            (runner, with_states([each for each in devices if each.runner_id == runner.id], now))
            for runner in in_service
            if (runner.id, repo.id) in granted
        ],
        jobs={(job.runner_id, job.device_id): job for job in running},
    )
