"""The `kernelgate init` command."""

from pathlib import Path
from typing import Annotated

import typer

from kernelgate_cli.options import Folder


def command(
    workflow: Annotated[
        bool, typer.Option("--workflow", help="Also write a workflow for GitHub Actions. Keeps any config.")
    ] = False,
    folder: Folder = Path(),
) -> None:
    """Look at a repository and write its config."""
    from kernelgate_cli.starter.writing import write_files

    for line in write_files(folder, workflow=workflow):
        typer.echo(line)
