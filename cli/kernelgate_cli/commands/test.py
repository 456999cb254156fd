"""`kernelgate test`"""

from pathlib import Path
from typing import Annotated

import typer

from kernelgate_cli.options import Base, ConfigFile, Folder, Json


def command(
    base: Base = None,
    merge: Annotated[
        bool, typer.Option("--merge", help="Test the work tree merged with --base, as the bot does.")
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
    as_json: Json = False,
) -> None:
    """Run and judge tests here as the bot would: all, or with --base those that the change affects."""
    from concurrent.futures import ThreadPoolExecutor

    from kernelgate_runner import settings
    from kernelgate_runner.devices import discovery as devices

    with ThreadPoolExecutor(1) as pool:
        # Drivers take a while to answer, so they are asked while the rest is imported and planned.
        found = pool.submit(devices.find_devices, settings.load(runner_config))

        from kernelgate.engine.verdict.model import Verdict
        from kernelgate_cli.project import open_project
        from kernelgate_cli.testing import output
        from kernelgate_cli.testing.running import Wanted, run_here

        with open_project(folder, base=base, config_file=config) as project:
            wanted = Wanted(
                device=device, driver=driver, suite=suite, variant=variant, tests=tuple(test or ())
            )
            judgement = run_here(
                project.with_tip_merged() if merge else project, wanted, found.result, quiet=as_json
            )
    typer.echo(output.as_json(judgement) if as_json else output.as_text(judgement))
    raise typer.Exit(0 if judgement.verdict is Verdict.PASS else 1)
