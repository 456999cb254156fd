"""The `kernelgate serve` command."""

import os


def command() -> None:
    """Run the bot. It is configured by environment variables: see docs/installing.md."""
    import asyncio

    from kernelgate_bot.logs import log_as_json
    from kernelgate_bot.server import serve
    from kernelgate_bot.settings import read_settings

    settings = read_settings(os.environ)
    log_as_json()
    asyncio.run(serve(settings))
