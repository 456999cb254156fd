"""Starting `lit_driver.py`, and the messages that it sends."""

import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from kernelgate import limits
from kernelgate.model.record import Record
from kernelgate_runner.adapters.base import NoTestsError, SuiteError, Workspace
from kernelgate_runner.adapters.excerpts import clipped
from kernelgate_runner.adapters.interpreters import script_command
from kernelgate_runner.adapters.reports import check_count
from kernelgate_runner.devices.base import VISIBILITY_VARIABLES
from kernelgate_runner.processes.channel import Channel, ChannelLostError, open_channel

_DRIVER = Path(__file__).with_name("lit_driver.py")


class Discovered(Record):
    path: str
    off: Literal["skipped", "expected_failure"] | None
    reason: str


class Discovery(Record):
    tests: tuple[Discovered, ...]
    workers: int
    timeout: int


class LitResult(Record):
    index: int
    code: str
    failure: bool
    seconds: float
    output: str


class LitSession(NamedTuple):
    channel: Channel
    discovery: Discovery


@asynccontextmanager
async def lit_session(workspace: Workspace) -> AsyncIterator[LitSession]:
    """Start lit, and wait until it has discovered the suite's tests."""
    checkout, suite = workspace.checkout, workspace.suite
    # Sharding would make a GoogleTest binary's ids depend on the number of cores.
    defaults = ["-j1", f"--timeout={math.ceil(suite.timeout)}", "--order=lexical", "--no-gtest-sharding"]
    workers = [f"-j{suite.workers}"] if suite.workers else []
    folder = checkout.root / (suite.build_dir or suite.root)
    argv = [
        *script_command(checkout, _DRIVER, "lit", "psutil"),
        *defaults,
        *suite.args,
        *workers,
        str(folder),
    ]
    async with open_channel(
        checkout.launcher, argv, cwd=checkout.root, env=workspace.env, message_bytes=limits.REPORT_BYTES
    ) as channel:
        offered = {"features": sorted(workspace.features), "env": workspace.env}
        channel.send({**offered, "pinning": VISIBILITY_VARIABLES, "passed": checkout.pass_env})
        try:
            discovery = await channel.receive(Discovery, suite.build_timeout)
        except (ChannelLostError, ValueError) as error:
            log = clipped(channel.output.take())
            if hung(error):
                summary = f"lit did not list the tests in {suite.build_timeout:g} s (`build_timeout`)"
                raise SuiteError(summary, log) from None
            cause = _cause(log).replace(f"{checkout.root}/", "")
            kind = NoTestsError if "did not discover any tests" in log else SuiteError
            raise kind(f"lit could not list the tests: {cause}", log) from None
        check_count(len(discovery.tests))
        yield LitSession(channel, discovery)


def hung(error: Exception) -> bool:
    return isinstance(error, ChannelLostError) and error.exit_code is None


def _cause(log: str) -> str:
    lines = [line for line in log.splitlines() if line.strip()] or ["it ended without a word"]
    said = next((line for line in lines if "error: " in line or "fatal: " in line), lines[-1])
    cause = said.split("error: ", 1)[-1].split("fatal: ", 1)[-1]
    return (
        f"{cause.split(', traceback: ')[0]}: {lines[-1]}"[:400] if ", traceback: " in cause else cause[:400]
    )
