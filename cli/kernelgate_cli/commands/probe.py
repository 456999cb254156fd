"""The `kernelgate probe` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from kernelgate import limits
from kernelgate_cli.options import ConfigFile, Folder, Json


def command(
    runs: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=limits.REPEATS, help="Default: the config's, or 10."),
    ] = None,
    device: Annotated[
        str | None, typer.Option(metavar="NAME", help="A configured name, a feature or a device's id.")
    ] = None,
    suite: Annotated[str | None, typer.Option(metavar="NAME", help="Only this suite.")] = None,
    test: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="Only tests that match, with a marker or not. May be repeated."),
    ] = None,
    runner_config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A runner's config, for the devices it declares.")
    ] = None,
    folder: Folder = Path(),
    config: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """Run the disabled tests in a scratch copy, and print a patch for those that pass.

    A test that still fails is no error. Exits 1 when a suite could not be run at all.
    """
    from kernelgate_cli.disabled import probes_output
    from kernelgate_cli.disabled.kept_probes import keep_probes
    from kernelgate_cli.disabled.probes import Wanted, probe_here
    from kernelgate_cli.project import open_project
    from kernelgate_runner import settings
    from kernelgate_runner.devices import discovery as devices

    with open_project(folder, config_file=config) as project:
        runs = runs or project.config.disabled.probe_runs
        here = devices.find_devices(settings.load(runner_config))
        wanted = Wanted(device, suite, tuple(test or ()))
        findings = probe_here(project, here, wanted, runs, probes_output.show_progress)
        try:
            keep_probes(project, ((each.marker, each.outcome) for each in findings.markers))
        except OSError as error:
            typer.echo(f"The results could not be kept for `kernelgate disabled`: {error}", err=True)
    if as_json:
        typer.echo(probes_output.as_json(findings))
    else:
        typer.echo(probes_output.as_text(findings, on_terminal=sys.stdout.isatty()).encode(), nl=False)
    raise typer.Exit(1 if findings.problems else 0)
