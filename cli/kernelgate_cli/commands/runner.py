"""The `kernelgate runner` command."""

from typing import Annotated

import typer

from kernelgate_cli.options import RunnerConfig


def command(
    once: Annotated[bool, typer.Option("--once", help="Run one job, if one comes soon, and exit.")] = False,
    config: RunnerConfig = None,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", envvar="KERNELGATE_URL", help="The bot's address.")
    ] = None,
    device: Annotated[
        list[str] | None, typer.Option("--device", metavar="ID", help="Offer only this device. Repeatable.")
    ] = None,
    job: Annotated[
        int | None, typer.Option("--job", metavar="ID", help="In a GitHub Actions workflow: run this job.")
    ] = None,
) -> None:
    """Run the bot's jobs on this machine's devices.

    The token comes from KERNELGATE_RUNNER_TOKEN, or from the config's token_file.
    """
    import asyncio
    import logging
    import signal

    from kernelgate_runner.agent.credentials import take_token
    from kernelgate_runner.agent.loop import Shutdown, run_agent
    from kernelgate_runner.redaction import RedactingFormatter
    from kernelgate_runner.settings import load

    handler = logging.StreamHandler()
    handler.setFormatter(RedactingFormatter("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    settings = load(config).model_copy(update={"url": url} if url else {})

    async def run() -> None:
        token = await take_token(settings, job)
        shutdown = Shutdown()
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, shutdown.request)
        await run_agent(settings, token, once=once or job is not None, only=device or (), shutdown=shutdown)

    asyncio.run(run())
