"""The `kernelgate record` command."""

from pathlib import Path
from typing import Annotated

import typer

from kernelgate_cli.options import ConfigFile, Folder, Json


def command(
    runner_config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A runner's config, for the devices it declares.")
    ] = None,
    folder: Folder = Path(),
    config: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Run every suite at HEAD, and keep what each test executed, read and launched."""
    from kernelgate_cli.project import open_project
    from kernelgate_cli.testing import recording
    from kernelgate_cli.testing.running import Wanted
    from kernelgate_runner import settings
    from kernelgate_runner.devices.discovery import find_devices

    with open_project(folder, head="HEAD", config_file=config) as project:
        devices = find_devices(settings.load(runner_config))
        cells, _ = recording.record_here(project, Wanted(), devices, quiet=as_json)
    typer.echo(recording.as_json(cells) if as_json else recording.as_text(cells))
    raise typer.Exit(1 if any(cell.failed for cell in cells) else 0)
