"""The `kernelgate init` command."""

from pathlib import Path

import typer

from kernelgate_cli.options import Folder


def command(folder: Folder = Path()) -> None:
    """Look at a repository and write its config."""
    from kernelgate_cli.starter.writing import write_config

    for line in write_config(folder):
        typer.echo(line)
