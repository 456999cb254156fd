"""Every slash command, and /help, which lists them."""

from kernelgate_bot.commands import cancel, labelling, ok_to_test, override, probe, retest
from kernelgate_bot.commands.base import Command, Effect, Invocation
from kernelgate_bot.github.repository import Access

_WHO = {Access.NONE: "anyone", Access.WRITE: "write access", Access.MAINTAIN: "maintain or admin role"}


def who_may(command: Command) -> str:
    return _WHO[command.needs] + ", or the author" * command.author_may


def _help(call: Invocation) -> Effect:
    rows = (f"| `{each.usage}` | {each.help} | {who_may(each)} |" for each in COMMANDS.values())
    return Effect(reply="\n".join(["| Command | What it does | Who |", "|---|---|---|", *rows]))


COMMANDS: dict[str, Command] = {
    command.name: command
    for command in (
        retest.COMMAND,
        probe.COMMAND,
        cancel.COMMAND,
        ok_to_test.COMMAND,
        override.COMMAND,
        labelling.LABEL,
        labelling.UNLABEL,
        labelling.URGENCY,
        Command("help", "", "Show this list.", _help, needs=Access.NONE),
    )
}
