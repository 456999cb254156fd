"""Feed the engine from the store, and save its steps."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from kernelgate.engine.advance import Step, advance
from kernelgate.engine.fleet import RECONNECT_SECONDS, Fleet
from kernelgate.engine.state import RunState
from kernelgate_bot.github.repository import RepositoryApi
from kernelgate_bot.scheduler.queue import save_step
from kernelgate_bot.services import Services
from kernelgate_bot.store import jobs, runners, runs
from kernelgate_bot.store.rows import StoredRun
from kernelgate_bot.subject import Decider, State, Subject
from kernelgate_bot.triggers.reuse import reusable_jobs


async def drive(
    services: Services, github: RepositoryApi, subject: Subject, deciders: Sequence[Decider]
) -> Step[StoredRun]:
    """Advance the subject's run until it is settled, and again after each decision."""
    step = await _settle(services, github, subject)
    for decide in deciders:
        if decision := await decide(step.state):
            async with services.database.write() as tx:
                await save_step(tx, advance(step.state, decision.request), subject.urgency)
                if decision.record:
                    await decision.record(tx)
            step = await _settle(services, github, subject)
    await asyncio.to_thread(lambda: step.summary)  # Judging a large run would hold up the event loop.
    return step


async def _settle(services: Services, github: RepositoryApi, subject: Subject) -> Step[StoredRun]:
    while not (step := advance(await _gather(services, github, subject))).settled:
        async with services.database.write() as tx:
            await save_step(tx, step, subject.urgency)
    return step


async def _gather(services: Services, github: RepositoryApi, subject: Subject) -> State:
    database = services.database
    async with database.read() as tx:
        run = await runs.current(tx, subject.task)
        assert run, "only this task retires its run"
        live, devices = await jobs.of_run(tx, run.id), await runners.devices_for(tx, run.repository_id)
        builders = await runners.builders_for(tx, run.repository_id)
    heard_by = max(database.opened_at, database.failed_at) + RECONNECT_SECONDS
    fleet = Fleet(devices, heard_by=heard_by, builders=builders)
    state = RunState(run, live, services.now(), fleet, active=subject.active, trusted=subject.trusted)
    if state.may_run and run.plan.jobs and not run.started:
        return replace(state, reusable=await reusable_jobs(services, github, run))
    return state
