"""What the fork server imports once for every command that it starts."""

import gc

import kernelgate_bot.server  # noqa: F401
import kernelgate_cli.main  # noqa: F401
import kernelgate_runner.agent.loop  # noqa: F401
from tests.support.databases import skip_fsync

skip_fsync()
gc.freeze()  # A collection in a child would touch, and so copy, every page.
