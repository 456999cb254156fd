"""The `kernelgate check-config` command."""

import json
from pathlib import Path

import typer

from kernelgate_cli.options import ConfigFile, Folder, Json
from kernelgate_cli.terminal import one_line


def command(folder: Folder = Path(), config: ConfigFile = None, as_json: Json = False) -> None:
    """Check the repository config for mistakes."""
    from kernelgate.selection.config_notes import config_notes
    from kernelgate_cli.project import open_project

    with open_project(folder, config_file=config) as project:
        suites = list(project.config.suites)
        notes = config_notes(project.config, project.head)
    if as_json:
        typer.echo(json.dumps({"suites": suites, "notes": notes}))
        return
    for note in notes:
        typer.echo(f"note: {one_line(note)}")
    typer.echo(f"The config is valid. Suites: {', '.join(suites) or 'none'}")
