"""/cancel"""

from kernelgate_bot.commands.base import Command, Effect, Refusal, Request, read_options


def decide(request: Request) -> Effect:
    read_options(request.command.arguments, ())
    if not any(job.unfinished for job in request.state.jobs):
        raise Refusal("Nothing is queued or running.")
    return Effect(cancel=True)


COMMAND = Command("cancel", "", "Stop this commit's jobs.", decide, author_may=True)
