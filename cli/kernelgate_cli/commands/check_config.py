"""`kernelgate check-config`."""

import json
from pathlib import Path

import typer

from kernelgate_cli.options import ConfigFile, Folder, Json
from kernelgate_cli.terminal import one_line


def command(folder: Folder = Path(), config: ConfigFile = None, as_json: Json = False) -> None:
    """Check the repository config for mistakes."""
    from kernelgate.config.notes import config_notes
    from kernelgate_cli.source import open_source

    with open_source(folder, config_file=config) as source:
        suites = list(source.config.suites)
        notes = config_notes(source.config, source.head)
    if as_json:
        typer.echo(json.dumps({"suites": suites, "notes": notes}))
        return
    for note in notes:
        typer.echo(f"note: {one_line(note)}")
    typer.echo(f"The config is valid. Suites: {', '.join(suites) or 'none'}")
