"""Test a watched branch's commits, one run at a time, and publish their checks."""

import asyncio
from functools import partial
from http import HTTPStatus

from kernelgate.engine.advance import Step
from kernelgate.engine.branches.planning import must_pass_of
from kernelgate.engine.branches.regressions import after_force_push, after_run, got_through, passes_after
from kernelgate.engine.branches.schedule import Due, due, next_full_at, started, with_drivers
from kernelgate_bot.commands.dispatch import answer_commands, waiting_commands
from kernelgate_bot.github.repository import ignoring
from kernelgate_bot.publish import links
from kernelgate_bot.publish.report import render_report
from kernelgate_bot.publish.shared_check import close_superseded, report_check
from kernelgate_bot.store import branches, runs
from kernelgate_bot.store.rows import StoredRun
from kernelgate_bot.subject import State
from kernelgate_bot.tracking.observing import note_run
from kernelgate_bot.triggers.branches.planning import plan_push
from kernelgate_bot.triggers.branches.watch import Watch
from kernelgate_bot.triggers.driver import drive
from kernelgate_bot.triggers.records import keep_records


async def run_pushes(watch: Watch, tip: str, every_hours: float) -> float | None:
    """Let the current run end, then start the one that is due. Return when to look again."""
    async with watch.services.database.read() as tx:
        run = await runs.current(tx, watch.task)
    step = await _drive(watch, run) if run else None
    while True:
        dropped = step is not None and await _note_force_push(watch, step.state.run.head_sha, tip)
        if step and (step.summary.conclusion or not dropped):
            await _publish(watch, step)
            if step.summary.conclusion is None:
                return step.look_again_at
        wanted = due(watch.row.state, step.state if step else None, tip, every_hours)
        if wanted is None:
            later = next_full_at(watch.row.state, every_hours)
            return later if later > watch.services.now() else None
        planned = await plan_push(watch, tip, wanted)
        async with watch.services.database.write() as tx:
            await watch.retire_run(tx)
            run = await runs.add(tx, planned)
            await watch.change(tx, state=started(watch.row.state, wanted, tx.now()))
        step = await _drive(watch, run)


async def _drive(watch: Watch, run: StoredRun) -> Step[StoredRun]:
    """Advance a run, with any click on its check, and learn from it once it has ended."""
    services, subject = watch.services, watch.subject(run)
    clicks = await waiting_commands(services, watch.github, subject, partial(_plan_again, watch))
    step = await drive(services, watch.github, subject, clicks)
    used = [job.device for job in step.state.tests if job.device]
    await watch.save(state=with_drivers(watch.row.state, step.state.fleet, used))
    if step.summary.conclusion:
        await _learn(watch, step.state)
    return step


async def _plan_again(watch: Watch, run: StoredRun, *, everything: bool) -> StoredRun:
    """Plan a full run, since re-running a check that had no jobs can mean nothing less."""
    return await plan_push(watch, run.head_sha, Due("someone re-ran the check"))


async def _learn(watch: Watch, state: State) -> None:
    run, cells, database = state.run, state.judgement.cells, watch.services.database
    if watch.row.learnt_from == (version := f"{run.id}:{run.round}"):
        return
    await keep_records(watch.services, state)
    async with database.read() as tx:
        before = await branches.passes_of(tx, watch.row, (each.cell for each in cells))
    branch, passes = await asyncio.to_thread(
        lambda: (
            after_run(watch.row.state, state, before),
            {each.cell: passes_after(before[each.cell], each, run) for each in cells},
        )
    )
    await note_run(watch.services, watch.github.repo, state)
    full_run_id = run.id if run.plan.everything and got_through(state) else watch.row.full_run_id
    new = [each for each in branch.regressions if each.bad == run.head_sha]
    async with database.write() as tx:
        await branches.save_passes(tx, watch.row, passes)
        await watch.change(tx, state=branch, learnt_from=version, full_run_id=full_run_id)
        if new:  # A retest replaces this run's jobs, and owes a pass for their failures too.
            owed = dict.fromkeys((*run.plan.must_pass, *must_pass_of(new, state.fleet)))
            await runs.change(tx, run.id, plan=run.plan.model_copy(update={"must_pass": tuple(owed)}))


async def _note_force_push(watch: Watch, commit: str, tip: str) -> bool:
    """Return whether a commit has left the branch. If so, note which others have too."""
    if await _is_on_branch(watch, commit, tip):
        return False
    branch = watch.row.state
    known = {branch.tested or commit, *(each.bad for each in branch.regressions)}
    dropped = [each for each in known if not await _is_on_branch(watch, each, tip)]
    await watch.save(state=after_force_push(branch, dropped))
    return True


async def _is_on_branch(watch: Watch, commit: str, tip: str) -> bool:
    with ignoring(HTTPStatus.NOT_FOUND):  # They share no history, or the commit is gone.
        return await watch.github.contains(tip, commit)
    return False


async def _publish(watch: Watch, step: Step[StoredRun]) -> None:
    services, github, state = watch.services, watch.github, step.state
    url = links.run_url(services.settings, github.repo, state.run.id)
    await answer_commands(services, github, watch.task)
    await report_check(services, github, state, step.summary, render_report(state, step.summary, None, url))
    await close_superseded(services, github, watch.task)
