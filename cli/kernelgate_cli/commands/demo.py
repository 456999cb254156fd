"""The `kernelgate demo` command."""

from pathlib import Path
from typing import Annotated

import typer

from kernelgate.errors import KernelgateError
from kernelgate_cli.options import Json


def command(
    keep: Annotated[
        bool, typer.Option("--keep", help="Stay up, and print the addresses and tokens.")
    ] = False,
    folder: Annotated[
        Path | None, typer.Option("-C", metavar="DIR", help="With --keep: serve a copy of this repository.")
    ] = None,
    runner_config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With --keep: give the demo's runner this config.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show the real bot and a real runner at work, with no account, network or GPU."""
    import asyncio

    from kernelgate_demo import show

    if folder and not keep:
        raise KernelgateError("-C goes with --keep; without it the demo plays its own sample")
    if runner_config and not keep:
        raise KernelgateError("--runner-config goes with --keep")
    try:
        asyncio.run(show.keep(folder, runner_config) if keep else show.play(as_json=as_json))
    except (KeyboardInterrupt, asyncio.CancelledError):
        raise typer.Exit(0 if keep else 130) from None
