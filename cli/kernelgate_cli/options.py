"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Folder = Annotated[Path, typer.Option("-C", metavar="DIR", help="The repository.")]
ConfigFile = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="Use this config, not the repository's own.")
]
RunnerConfig = Annotated[Path | None, typer.Option("--config", metavar="FILE", help="The runner's config.")]
Head = Annotated[str | None, typer.Option("--head", metavar="REV", help="Default: the work tree.")]
_BASE = typer.Option("--base", metavar="REV", help="Compare with the merge base of this revision.")
Base = Annotated[str | None, _BASE]
RequiredBase = Annotated[str, _BASE]
SummaryFile = Annotated[
    Path | None, typer.Option("--summary", metavar="FILE", help="Also write the report there, as Markdown.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
