"""The `kernelgate devices` command."""

import typer

from kernelgate_cli.options import Json, RunnerConfig


def command(
    as_json: Json = False,
    config: RunnerConfig = None,
) -> None:
    """List this machine's devices, and check their health as a runner would.

    Exits 1 when none is healthy.
    """
    import asyncio
    import json

    from kernelgate_runner.agent.inventory import take_inventory
    from kernelgate_runner.settings import load

    found = asyncio.run(take_inventory(load(config)))
    if as_json:
        devices = [
            {**status.device.model_dump(), "healthy": not status.sickness, "sickness": status.sickness}
            for status in found.devices
        ]
        typer.echo(json.dumps({"devices": devices, "sandboxed": not found.sandbox_problem}))
    else:
        for status in found.devices:
            device = status.device
            aliases = f" (also {', '.join(device.aliases)})" if device.aliases else ""
            versions = ((device.driver, device.driver_version), *device.versions)
            typer.echo(
                f"{device.id}{aliases}\n"
                f"  name      {device.name}\n"
                f"  driver    {', '.join(map(' '.join, versions))}\n"
                f"  features  {' '.join(device.features)}\n"
                f"  health    {f'sick: {status.sickness}' if status.sickness else 'ok'}"
            )
    if not found.devices:
        typer.echo(
            "No device: install an OpenCL driver, or declare `devices` in the runner's config.", err=True
        )
    if found.sandbox_problem:
        typer.echo(f"A runner would take only trusted authors' jobs: {found.sandbox_problem}", err=True)
    if all(status.sickness for status in found.devices):
        raise typer.Exit(1)
