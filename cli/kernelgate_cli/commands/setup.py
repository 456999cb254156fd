"""The `kernelgate setup` command."""

from pathlib import Path
from typing import Annotated

import typer

_LINGER_SECONDS = 3
"""After a double click the browser shows the answer to its second request, which must still find the page."""

_OPEN = """\
Open this address in a browser that is signed in to GitHub:

  {url}

If the browser is on another machine, first run there: ssh -N -L {port}:127.0.0.1:{port} THIS_HOST
Waiting for GitHub. Ctrl-C gives up."""

_NEXT = """
The App is registered. Its credentials are in {env.path} and {env.key_path}; only you can read them.

1. Install it on your repositories:
     {install_url}
2. Start the bot, and forward {public_url} to its port, 8080:
     set -a; . {env.path}; set +a
     kernelgate serve
3. In the same folder, with the same variables, check it and create a runner's token:
     kernelgate doctor
     kernelgate runners add lab-1 --repo OWNER/NAME
4. On a machine with devices:
     KERNELGATE_URL={public_url} KERNELGATE_RUNNER_TOKEN=TOKEN kernelgate runner
5. In your repository, run `kernelgate init`, and open a pull request with the config that it writes."""


def command(
    public_url: Annotated[str, typer.Option(metavar="URL", help="Where GitHub and runners reach the bot.")],
    org: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The repositories' organisation. Default: your account."),
    ] = None,
    github_api: Annotated[
        str,
        typer.Option(
            metavar="URL", envvar="KERNELGATE_GITHUB_API", help="Enterprise Server: https://HOST/api/v3."
        ),
    ] = "https://api.github.com",
    env_file: Annotated[
        Path, typer.Option(metavar="FILE", help="Where the credentials go. The key goes in FILE.pem.")
    ] = Path(".env"),
    contents_write: Annotated[
        bool, typer.Option("--contents-write", help="Let the bot open pull requests that re-enable tests.")
    ] = False,
    actions_write: Annotated[
        bool, typer.Option("--actions-write", help="Let the bot start workflows on Actions runners.")
    ] = False,
) -> None:
    """Register the GitHub App, and store its credentials."""
    import asyncio
    import os
    import sys
    import threading
    import webbrowser

    from kernelgate_cli.install import manifest
    from kernelgate_cli.install.env_file import EnvFile
    from kernelgate_cli.install.registering import registering

    registration = manifest.Registration(
        manifest.public_address(public_url),
        manifest.api_address(github_api),
        manifest.organisation(org),
        contents_write,
        actions_write,
    )
    env = EnvFile(env_file.expanduser())

    async def run() -> None:
        async with registering(registration, env, lambda text: typer.echo(text, err=True)) as (flow, port):
            url = f"http://127.0.0.1:{port}/?state={flow.state}"
            typer.echo(_OPEN.format(url=url, port=port))
            # Over SSH a text browser would take the terminal. Opening can block, hence the thread.
            if sys.stdout.isatty() and "SSH_CONNECTION" not in os.environ:
                threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
            app = await flow.finished()
            typer.echo(_NEXT.format(env=env, install_url=app.install_url, public_url=registration.public_url))
            await asyncio.sleep(_LINGER_SECONDS)

    asyncio.run(run())
