"""/ok-to-test"""

from kernelgate_bot.commands.base import Command, Effect, Refusal, Request, require_active


def decide(request: Request) -> Effect:
    """Only the whole SHA will do: anyone can make a second commit with the same first digits."""
    require_active(request)
    head, typed = request.subject.head_sha, request.command.arguments.strip().lower()
    if typed == head:
        return Effect(approve=True)
    why = (
        "Name the commit that you have read, in full"
        if head.startswith(typed)
        else "That is not the head commit"
    )
    raise Refusal(f"{why}. To approve the current head, comment:\n```text\n/ok-to-test {head}\n```")


COMMAND = Command("ok-to-test", "SHA", "Let that commit of an outsider's run.", decide)
