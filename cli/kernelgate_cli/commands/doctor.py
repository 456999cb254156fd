"""The `kernelgate doctor` command."""

import os
from enum import StrEnum
from typing import Annotated

import typer

from kernelgate.errors import KernelgateError
from kernelgate_cli.options import Json, RunnerConfig

_BOT_VARIABLES = ("KERNELGATE_APP_ID", "KERNELGATE_PRIVATE_KEY", "KERNELGATE_WEBHOOK_SECRET")


class Part(StrEnum):
    BOT = "bot"
    RUNNER = "runner"


def command(
    part: Annotated[Part | None, typer.Argument(help="Default: whichever is configured, or both.")] = None,
    config: RunnerConfig = None,
    url: Annotated[
        str | None,
        typer.Option("--url", metavar="URL", envvar="KERNELGATE_URL", help="Where the runner finds the bot."),
    ] = None,
    devices: Annotated[
        bool, typer.Option("--devices", help="Run a kernel on each device, through the sandbox.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Check a bot or a runner, and say how to mend what is wrong.

    Run it as the same user, in the same folder and with the same variables. Exits 1 when a check fails.
    """
    import asyncio
    import json

    from kernelgate_cli.install.findings import Finding, Status, describe

    configured = {
        Part.BOT: any(map(os.environ.get, _BOT_VARIABLES)),
        Part.RUNNER: bool(config or url or os.environ.get("KERNELGATE_RUNNER_TOKEN")),
    }
    parts = [part] if part else [each for each in Part if configured[each] and not devices]
    if not (parts or devices):
        raise KernelgateError(
            "neither a bot nor a runner is configured here. Load the bot's variables "
            "(set -a; . ./.env; set +a), or give a runner's --config, or name one: kernelgate doctor runner"
        )

    found: dict[str, list[Finding]] = {}
    if Part.BOT in parts:
        from kernelgate_cli.install.bot_checks import check_bot

        found[Part.BOT] = asyncio.run(check_bot(os.environ))
    if Part.RUNNER in parts:
        from kernelgate_cli.install.runner_checks import check_runner

        found[Part.RUNNER] = asyncio.run(check_runner(config, url))
    if devices:
        from kernelgate_cli.install.device_checks import check_devices

        found |= asyncio.run(check_devices(config))

    if as_json:
        checks = [{"part": name, **each.model_dump()} for name in found for each in found[name]]
        typer.echo(json.dumps({"checks": checks}))
    else:
        typer.echo("\n".join(line for name in found for line in describe(name, found[name])))
    if any(each.status is Status.FAILED for findings in found.values() for each in findings):
        raise typer.Exit(1)
