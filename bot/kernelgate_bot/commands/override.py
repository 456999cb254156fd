"""/override"""

from kernelgate.engine.run import Conclusion, Override
from kernelgate_bot.commands.base import Command, Effect, Invocation, Refusal, require_active
from kernelgate_bot.github.repository import Access


def decide(call: Invocation) -> Effect:
    require_active(call)
    command, state = call.command, call.state
    run = state.run
    if not command.arguments:
        raise Refusal("Say why, as in `/override the old suite is retired`. The check records it.")
    if run.conclusion is Conclusion.SUCCESS:
        raise Refusal("The check passes already.")
    if run.plan_error or not state.everything_ran:
        raise Refusal(
            "An override accepts failures and lost tests. It cannot stand in for tests that have not run."
        )
    if run.decided_at is None or run.decided_at > command.written_at:
        raise Refusal(
            f"The results for `{run.head_sha[:7]}` came after this comment. Read them, then override."
        )
    accepted = tuple(sorted(state.findings))
    return Effect(override=Override(by=command.author, reason=command.arguments, accepted=accepted))


COMMAND = Command(
    "override",
    "REASON",
    "Accept this commit's failures or lost tests. The check records who and why.",
    decide,
    needs=Access.MAINTAIN,
)
