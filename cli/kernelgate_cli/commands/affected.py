"""The `kernelgate affected` command."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from kernelgate_cli.options import ConfigFile, Folder, Head, Json, RequiredBase
from kernelgate_cli.terminal import one_line

if TYPE_CHECKING:
    from kernelgate.selection.model import Affected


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

    with open_project(folder, head=head, base=base, config_file=config) as project:
        assert project.change is not None
        configs = project.configs
        affected = find_affected(project.change, configs.config.suites, configs.base_suites)
    typer.echo(_as_json(affected) if as_json else _as_text(affected))


def _as_json(affected: "Affected") -> str:
    suites = affected.suites.items()
    return json.dumps(
        {
            "tests": [{"suite": name, **test.model_dump()} for name, suite in suites for test in suite.tests],
            "whole_suites": [
                {"suite": name, "reason": suite.whole_reason} for name, suite in suites if suite.whole_reason
            ],
            "unreached": affected.unreached,
        }
    )


def _as_text(affected: "Affected") -> str:
    lines = []
    for name, suite in affected.suites.items():
        lines.append(f"{name}: the whole suite" if suite.selection.everything else f"{name}:")
        if suite.whole_reason:
            lines.append(f"  {suite.whole_reason}")
        lines += [f"  {test.reason}" if test.path else f"  {test.id}: {test.reason}" for test in suite.tests]
        gone = set(suite.selection.paths) - {test.path for test in suite.tests}
        lines += [f"  {path} is no longer a test" for path in sorted(gone)]
    lines = lines or ["No test is affected."]
    lines += [f"No test is known to use the changed kernel {path}" for path in affected.unreached]
    return "\n".join(map(one_line, lines))
