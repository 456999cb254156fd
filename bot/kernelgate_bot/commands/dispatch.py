"""Deciding stored commands, carrying them out, and answering them."""

import logging
from dataclasses import replace
from itertools import groupby

from kernelgate.engine.state import Subject, load_run_state
from kernelgate_bot.commands.base import Effect, Refusal, Request
from kernelgate_bot.commands.registry import COMMANDS, who_may
from kernelgate_bot.errors import Later
from kernelgate_bot.github.repository import Access, RepositoryApi
from kernelgate_bot.publish.labels import choose
from kernelgate_bot.services import Services
from kernelgate_bot.store import commands, jobs, repositories, runners, runs
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import Pull, Run, StoredCommand, Task
from kernelgate_bot.tracking.pulls import queue_probes
from kernelgate_bot.tracking.scanning import scan_commit
from kernelgate_bot.triggers.planning import plan_run
from kernelgate_bot.triggers.scheduling import enqueue, resume, staff

log = logging.getLogger(__name__)


def decide(request: Request, given_before: int) -> Effect:
    """Raises Refusal, with an empty message where even a reply would be too much."""
    stored, command = request.command, COMMANDS[request.command.name]
    most = request.state.run.config.trust.commands_per_hour
    if given_before >= most:
        raise Refusal(
            f"That is over {most} commands in an hour here; further ones are ignored."
            * (given_before == most)
        )
    if stored.head_sha not in (None, request.subject.head_sha):
        raise Refusal("")
    if request.access < command.needs and not (
        command.author_may and stored.author == request.subject.author
    ):
        raise Refusal(f"This needs {who_may(command)}.")
    return command.decide(request)


async def obey_commands(
    services: Services, github: RepositoryApi, subject: Subject, run: Run, pull: Pull
) -> tuple[Run, Pull]:
    """A command's effect and the record that it was decided are one transaction, so it happens once."""
    database = services.database
    async with database.read() as tx:
        waiting = [each for each in await commands.unanswered(tx, subject.task) if each.accepted is None]
    for command in waiting:
        async with database.read() as tx:
            devices = await runners.devices_for(tx, run.repository_id)
            given_before = await commands.given_in_hour_before(tx, command)
        labels = await github.labels() if command.name.endswith("label") else []
        access = await github.access(command.author)
        request = Request(command, access, subject, await load_run_state(database, run), devices, labels)
        if command.name == "probe" and access >= COMMANDS["probe"].needs:
            scanned = await scan_commit(services, github.repo, run.head_sha, run.config)
            request = replace(request, markers=scanned.blobs)
        try:
            effect, accepted = decide(request, given_before), True
        except Refusal as refusal:
            effect, accepted = Effect(reply=str(refusal) and f"`/{command.name}`: {refusal}"), False
        log.info("/%s by %s %s", command.name, command.author, "accepted" if accepted else "refused")
        planned = await plan_run(services, github, subject) if effect.plan_again else None
        async with database.write() as tx:
            run = await runs.add(tx, planned) if planned else await _apply(tx, request, effect, pull)
            if effect.labels:
                pull = pull.model_copy(update={"label_choices": choose(pull.label_choices, effect.labels)})
                await repositories.save_pull(tx, pull)
            await commands.decide(tx, command.id, accepted, effect.reply)
        run = await staff(services, github, subject, run, pull.urgency)
    return run, pull


async def _apply(tx: Transaction, request: Request, effect: Effect, pull: Pull) -> Run:
    run = request.state.run
    if effect.cancel:
        await jobs.cancel(tx, run.id)
        if request.access >= Access.WRITE:  # Or the author could start them again by reopening.
            run = await runs.amend(tx, run, approved_by=None)
    if effect.queue or effect.replace:
        await jobs.replace(tx, run.id, effect.replace)
        await enqueue(tx, request.subject, run, effect.queue, pull.urgency)
        run = await runs.amend(tx, run, round=run.round + 1, conclusion=None, headline="", decided_at=None)
    if effect.planned:
        by_cell = {job.spec.cell: job for job in (*run.plan.jobs, *effect.planned)}
        run = await runs.amend(tx, run, plan=run.plan.model_copy(update={"jobs": tuple(by_cell.values())}))
    if effect.probes:
        await queue_probes(tx, request.subject, run, effect.probes)
    if effect.approve and not run.approved_by:
        run = await runs.amend(tx, run, approved_by=request.command.author)
        await resume(tx, request.subject, run, pull.urgency)
    if effect.override:
        run = await runs.amend(tx, run, override=effect.override)
    return run


async def answer_commands(services: Services, github: RepositoryApi, task: Task) -> None:
    """One reaction and at most one reply for each comment."""
    async with services.database.read() as tx:
        decided = [each for each in await commands.unanswered(tx, task) if each.accepted is not None]
    put_off = []
    for comment_id, group in groupby(decided, lambda command: command.comment_id):
        given = list(group)
        try:
            if comment_id:
                # Anyone can comment, and must not use up the writes that are kept for verdicts.
                urgent = await github.access(given[0].author) >= Access.WRITE
                await _answer(replace(github, urgent=urgent), int(task.subject), comment_id, given)
        except Later as later:
            put_off.append(later.at)
            continue
        async with services.database.write() as tx:
            await commands.mark_answered(tx, [each.id for each in given])
    if put_off:
        raise Later(min(put_off))


async def _answer(github: RepositoryApi, number: int, comment_id: int, given: list[StoredCommand]) -> None:
    if any(each.accepted for each in given):
        await github.react(comment_id)
    if reply := "\n\n".join(dict.fromkeys(each.reply for each in given if each.reply)):
        marker = f"<!-- kernelgate reply {comment_id} -->"
        if not any(each.body.rstrip().endswith(marker) for each in await github.own_comments(number)):
            await github.post_comment(number, f"{reply}\n\n{marker}")
