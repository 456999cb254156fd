"""The `kernelgate disabled` command."""

from pathlib import Path
from typing import Annotated

import typer

from kernelgate_cli.options import Base, ConfigFile, Folder, Head, Json, SummaryFile
from kernelgate_cli.summary_file import start_summary, write_summary

_AGE_SECONDS = 3.0
_AGE_SECONDS_FOR_SCRIPTS = 0.1


def command(
    head: Head = None,
    base: Base = None,
    repo: Annotated[
        str | None, typer.Option(metavar="OWNER/NAME", help="What a bare #12 refers to. Default: origin.")
    ] = None,
    offline: Annotated[bool, typer.Option("--offline", help="Do not ask GitHub.")] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Exit 1 if all of some marker's blockers are cleared.")
    ] = False,
    everything: Annotated[
        bool, typer.Option("--all", help="List every disabled test, even if that takes more than a screen.")
    ] = False,
    folder: Folder = Path(),
    config: ConfigFile = None,
    summary: SummaryFile = None,
    as_json: Json = False,
) -> None:
    """List disabled tests, cleared ones first, or with --base those that the change disables and re-enables.

    GITHUB_TOKEN is used if it is set.
    """
    from kernelgate_cli.disabled import github, listing_output
    from kernelgate_cli.disabled.listing import list_markers
    from kernelgate_cli.project import open_project

    if summary:
        start_summary(summary)
    with open_project(folder, head=head, base=base, config_file=config) as project:
        listing = list_markers(
            project,
            github.scan_settings(project, repo),
            ask_github=not offline,
            ask_drivers=check or not offline,
            age_seconds=_AGE_SECONDS_FOR_SCRIPTS if as_json else _AGE_SECONDS,
        )
    typer.echo(listing_output.as_json(listing) if as_json else listing_output.as_text(listing, everything))
    if summary:
        write_summary(summary, listing_output.as_markdown(listing))
    if check and any(row.cleared for row in listing.rows):
        raise typer.Exit(1)
