"""The `kernelgate runners` command."""

import json
import os
import re
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from kernelgate.errors import KernelgateError
from kernelgate_cli.options import Json

if TYPE_CHECKING:
    from kernelgate_bot.store.database import Transaction

T = TypeVar("T")

command = typer.Typer(
    help="Manage runners' tokens. Run it where the bot runs, with its DATABASE_URL.", no_args_is_help=True
)


def _in_store(work: Callable[["Transaction"], Awaitable[T]]) -> T:
    import asyncio

    from kernelgate_bot.settings import DEFAULT_DATABASE_URL
    from kernelgate_bot.store.database import open_database

    async def run() -> T:
        async with (
            open_database(os.environ.get("DATABASE_URL") or DEFAULT_DATABASE_URL) as database,
            database.write() as tx,
        ):
            return await work(tx)

    return asyncio.run(run())


@command.command()
def add(
    name: str,
    repo: Annotated[
        list[str], typer.Option(metavar="OWNER/NAME", help="A repository that it may test. Repeatable.")
    ],
) -> None:
    """Create a runner and print its token, which is shown only this once."""
    from kernelgate_bot.store import runners

    if not re.fullmatch(r"[\w.-]{1,64}", name):
        raise KernelgateError("a runner's name is up to 64 letters, digits, dots, dashes and underscores")
    for each in repo:
        if not re.fullmatch(r"[\w.-]+/[\w.-]+", each):
            raise KernelgateError(f"--repo takes OWNER/NAME, not {each!r}")
    typer.echo(_in_store(lambda tx: runners.add(tx, name, repo)))


@command.command("list")
def list_runners(as_json: Json = False) -> None:
    """Show the runners, their repositories and their devices."""
    from kernelgate_bot.scheduler.roster import read_roster

    roster = _in_store(read_roster)
    if as_json:
        typer.echo(json.dumps({"runners": [each.model_dump(mode="json") for each in roster]}))
        return
    for runner in roster:
        typer.echo(f"{runner.name}: {', '.join(runner.repositories)}")
        for device in runner.devices:
            typer.echo(f"  {device.id}: {device.name}, driver {device.driver_version}, {device.state}")


@command.command()
def revoke(name: str) -> None:
    """Stop a runner's token from working. A job that it holds goes to another runner."""
    from kernelgate_bot.store import runners

    _in_store(lambda tx: runners.revoke(tx, name))
