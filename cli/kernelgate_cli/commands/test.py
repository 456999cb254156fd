"""`kernelgate test`"""

from pathlib import Path
from typing import Annotated

import typer

from kernelgate.errors import KernelgateError
from kernelgate_cli.options import Base, ConfigFile, Folder, Json, SummaryFile
from kernelgate_cli.summary_file import start_summary, write_summary


def command(
    base: Base = None,
    merge: Annotated[
        bool, typer.Option("--merge", help="Test the work tree merged with --base, as the bot does.")
    ] = False,
    list_only: Annotated[
        bool, typer.Option("--list-only", help="Find lost tests by listing both sides. Needs no device.")
    ] = False,
    device: Annotated[
        str | None, typer.Option(metavar="NAME", help="A configured name, a feature or a device's id.")
    ] = None,
    driver: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Only devices with this driver, as in pocl or 'pocl 3.1'."),
    ] = None,
    suite: Annotated[str | None, typer.Option(metavar="NAME", help="Only this suite.")] = None,
    variant: Annotated[str | None, typer.Option(metavar="NAME", help="Only this variant.")] = None,
    test: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Only tests whose id matches. May be repeated.")
    ] = None,
    runner_config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A runner's config, for the devices it declares.")
    ] = None,
    folder: Folder = Path(),
    config: ConfigFile = None,
    summary: SummaryFile = None,
    as_json: Json = False,
) -> None:
    """Run and judge tests here as the bot would: all, or with --base those that the change affects."""
    if list_only and base is None:
        raise KernelgateError("--list-only needs --base REV, to compare with")
    if list_only and (driver or runner_config):
        raise KernelgateError("--list-only uses no device, so leave out --driver and --runner-config")
    if summary:
        start_summary(summary)

    from concurrent.futures import ThreadPoolExecutor

    from kernelgate_runner.devices.opencl.drivers import ask_ahead

    if not (list_only or runner_config):
        ask_ahead()  # A thread would get to it late, since importing holds the interpreter's lock.

    from kernelgate_runner import settings
    from kernelgate_runner.devices import discovery as devices

    with ThreadPoolExecutor(1) as pool:
        # Drivers take a while to answer, so they are asked while the rest is imported and planned.
        found = None if list_only else pool.submit(devices.find_devices, settings.load(runner_config))

        from kernelgate.engine.verdict.model import Verdict
        from kernelgate_cli.project import open_project
        from kernelgate_cli.testing import output
        from kernelgate_cli.testing.running import Wanted, list_here, run_here

        with open_project(folder, base=base, config_file=config) as opened:
            project = opened.with_tip_merged() if merge else opened
            wanted = Wanted(
                device=device, driver=driver, suite=suite, variant=variant, tests=tuple(test or ())
            )
            if found:
                result = run_here(project, wanted, found.result, quiet=as_json)
            else:
                result = list_here(project, wanted, quiet=as_json)
            markers = None
            if list_only or summary:
                from kernelgate_cli.testing.marker_notes import read_marker_notes

                markers = read_marker_notes(project, result.step.state)
    typer.echo(output.as_json(result.judgement, markers) if as_json else output.as_text(result, markers))
    if summary and markers:
        write_summary(summary, output.as_markdown(result, markers))
    raise typer.Exit(0 if result.judgement.verdict is Verdict.PASS else 1)
