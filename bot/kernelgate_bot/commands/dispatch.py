"""Decide stored commands, and answer them."""

import asyncio
import logging
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Protocol

from kernelgate_bot.commands.base import Effect, Invocation, Refusal
from kernelgate_bot.commands.registry import COMMANDS, who_may
from kernelgate_bot.errors import Later
from kernelgate_bot.github.repository import Access, RepositoryApi
from kernelgate_bot.publish.labels import choose
from kernelgate_bot.services import Services
from kernelgate_bot.store import commands, repositories, runs
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.rows import StoredCommand, StoredRun, Task
from kernelgate_bot.subject import Decider, Decision, State, Subject
from kernelgate_bot.tracking.pulls import disables_at

log = logging.getLogger(__name__)


class Planner(Protocol):
    async def __call__(self, run: StoredRun, *, everything: bool) -> StoredRun: ...


def decide(call: Invocation, given_before: int) -> Effect:
    """Return the command's effect, or raise Refusal, which is empty where even a reply would be too much."""
    stored, command = call.command, COMMANDS[call.command.name]
    most = call.state.run.config.trust.commands_per_hour
    if given_before >= most:
        raise Refusal(
            f"That is over {most} commands in an hour here; further ones are ignored."
            * (given_before == most)
        )
    if stored.head_sha not in (None, call.state.run.head_sha):
        raise Refusal("")
    if call.access < command.needs and not (command.author_may and stored.author == call.subject_author):
        raise Refusal(f"This needs {who_may(command)}.")
    return command.decide(call)


async def waiting_commands(
    services: Services, github: RepositoryApi, subject: Subject, plan_again: Planner
) -> list[Decider]:
    """Return a decider for each command that is not decided yet, in the order in which they were given."""
    async with services.database.read() as tx:
        waiting = [each for each in await commands.unanswered(tx, subject.task) if each.accepted is None]
    return [partial(_decide_stored, services, github, subject, plan_again, each) for each in waiting]


async def _decide_stored(
    services: Services,
    github: RepositoryApi,
    subject: Subject,
    plan_again: Planner,
    stored: StoredCommand,
    state: State,
) -> Decision:
    command, run = COMMANDS[stored.name], state.run
    async with services.database.read() as tx:
        given_before = await commands.given_in_hour_before(tx, stored)
    labels = await github.labels() if command.reads_labels else []
    call = Invocation(stored, await github.access(stored.author), subject.author, state, labels)
    if command.reads_markers and call.access >= command.needs:
        call = replace(call, markers=await disables_at(services, github.repo, run))
    if command.reads_base and call.access >= command.needs:
        call = replace(call, base_tip=await github.branch_tip(run.base_ref))
    try:
        effect, accepted = await asyncio.to_thread(decide, call, given_before), True
    except Refusal as refusal:
        effect, accepted = Effect(reply=str(refusal) and f"`/{stored.name}`: {refusal}"), False
    log.info("/%s by %s %s", stored.name, stored.author, "accepted" if accepted else "refused")
    planned = None
    if effect.plan_again:
        noted = run.model_copy(update={"retested": (*run.retested, *effect.retested), "round": run.round + 1})
        planned = await plan_again(noted, everything=effect.everything)

    async def record(tx: Transaction) -> None:
        if planned:
            await runs.add(tx, planned)
        if effect.labels:
            before = await repositories.pull(tx, run.repository_id, int(run.subject))
            await repositories.change_pull(
                tx, run.task, label_choices=choose(before.label_choices, effect.labels)
            )
        await commands.decide(tx, stored.id, accepted, effect.reply)

    return Decision(effect, record)


async def answer_commands(services: Services, github: RepositoryApi, task: Task) -> None:
    """Give each comment one reaction and at most one reply."""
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
