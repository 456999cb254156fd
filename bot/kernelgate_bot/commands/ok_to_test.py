"""/ok-to-test"""

from kernelgate_bot.commands.base import Command, Effect, Invocation, Refusal, require_active


def decide(call: Invocation) -> Effect:
    """Approve the head, named in full: anyone can make a second commit with the same first digits."""
    require_active(call)
    head, typed = call.state.run.head_sha, call.command.arguments.strip().lower()
    if typed == head:
        return Effect(approve_by=call.command.author)
    why = (
        "Name the commit that you have read, in full"
        if head.startswith(typed)
        else "That is not the head commit"
    )
    raise Refusal(f"{why}. To approve the current head, comment:\n```text\n/ok-to-test {head}\n```")


COMMAND = Command("ok-to-test", "SHA", "Let that commit of an outsider's run.", decide)
