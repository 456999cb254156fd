"""The entry point. Commands import what they need when they run, which keeps start-up short."""

import gc
import importlib
import pkgutil
import sys

import typer

from kernelgate.errors import KernelgateError
from kernelgate_cli import commands
from kernelgate_cli.terminal import without_workflow_commands

_GC_THRESHOLD = 200_000  # At Python's default, a tenth of the time to import goes on collecting.


def build_app(wanted: str) -> typer.Typer:
    """Build the app with the command `wanted`, or with all of them if there is none of that name."""
    app = typer.Typer(
        no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )
    app.callback(help="Test GPU-kernel pull requests, and keep the test suite honest.")(lambda: None)
    modules = {
        module.name.replace("_", "-"): module.name for module in pkgutil.iter_modules(commands.__path__)
    }
    for name in [wanted] if wanted in modules else modules:
        command = importlib.import_module(f"{commands.__name__}.{modules[name]}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    gc.set_threshold(_GC_THRESHOLD)
    try:
        build_app(sys.argv[1] if len(sys.argv) > 1 else "")(prog_name="kernelgate")
    except KernelgateError as error:
        typer.echo(without_workflow_commands(f"error: {error}"), err=True)
        sys.exit(2)
    finally:
        gc.freeze()  # Or exiting would search every module's objects for cycles.
