"""/cancel"""

from kernelgate_bot.commands.base import Command, Effect, Invocation, Refusal, read_options
from kernelgate_bot.github.repository import Access


def decide(call: Invocation) -> Effect:
    read_options(call.command.arguments, ())
    if not any(job.unfinished for job in call.state.jobs):
        raise Refusal("Nothing is queued or running.")
    # Otherwise the author could start the jobs again by reopening the pull request.
    return Effect(cancel=True, withdraw_approval=call.access >= Access.WRITE)


COMMAND = Command("cancel", "", "Stop this commit's jobs.", decide, author_may=True)
