"""One module for each command, with a function or a Typer group named `command`."""
