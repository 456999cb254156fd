"""The `kernelgate affected` command."""

from pathlib import Path

import typer

from kernelgate_cli.options import ConfigFile, Folder, Head, Json, RequiredBase


def command(
    base: RequiredBase,
    head: Head = None,
    folder: Folder = Path(),
    config: ConfigFile = None,
    as_json: Json = False,
) -> None:
    """List the tests that a change affects, and why."""
    from kernelgate.selection.find import find_affected
    from kernelgate_cli.project import open_project
    from kernelgate_cli.testing import affected_output
    from kernelgate_cli.testing.records import find_records

    with open_project(folder, head=head, base=base, config_file=config) as project:
        assert project.change is not None
        configs = project.configs
        affected = find_affected(
            project.change, configs.config.suites, configs.base_suites, find_records(project)
        )
    affected = affected_output.on_this_machine(affected, configs.config.suites)
    if as_json:
        typer.echo(affected_output.as_json(affected))
    else:
        typer.echo(affected_output.as_text(affected))
    for note in affected_output.static_notes(affected):
        typer.echo(note, err=True)
