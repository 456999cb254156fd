"""Talking to one running `lit_driver.py`."""

import asyncio
import json
import math
import socket
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Literal, TypeVar

from kernelgate import limits
from kernelgate.model.record import Record
from kernelgate_runner.adapters.base import NoTestsError, SuiteError, Workspace
from kernelgate_runner.adapters.excerpts import clipped
from kernelgate_runner.adapters.reports import check_count

R = TypeVar("R", bound=Record)

_DRIVER = str(Path(__file__).with_name("lit_driver.py"))
_LAST_WORDS_SECONDS = 5


class Discovered(Record):
    path: str
    off: Literal["skipped", "expected_failure"] | None
    reason: str


class Discovery(Record):
    tests: tuple[Discovered, ...]
    workers: int
    timeout: int


class Outcome(Record):
    index: int
    code: str
    failure: bool
    seconds: float
    output: str


class LitSession:
    discovery: Discovery
    hung = False

    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, output: asyncio.StreamReader
    ) -> None:
        self._reader, self._writer = reader, writer
        self._printed = bytearray()
        self.draining = asyncio.create_task(self._drain(output))

    def send(self, **message: object) -> None:
        self._writer.write(f"{json.dumps(message)}\n".encode())

    def start(self, index: int, env: Mapping[str, str]) -> None:
        self.send(index=index, env=dict(env))

    async def receive(self, kind: type[R], seconds: float) -> R | None:
        """None when lit died or hung."""
        try:
            async with asyncio.timeout(seconds):
                return kind.model_validate_json(await self._reader.readline())
        except TimeoutError:
            self.hung = True
        except (ValueError, ConnectionError):
            await asyncio.wait([self.draining], timeout=_LAST_WORDS_SECONDS)
        return None

    @property
    def log(self) -> str:
        return clipped(self._printed.decode(errors="replace"))

    async def _drain(self, output: asyncio.StreamReader) -> None:
        while chunk := await output.read(1 << 16):
            self._printed += chunk
            del self._printed[: -limits.LOG_CHARACTERS]


@asynccontextmanager
async def lit_session(workspace: Workspace) -> AsyncIterator[LitSession]:
    """lit, once it has discovered the suite's tests."""
    checkout, suite = workspace.checkout, workspace.suite
    async with AsyncExitStack() as stack:
        ours, theirs = (stack.enter_context(end) for end in socket.socketpair())
        # Sharding would make a GoogleTest binary's ids depend on the number of cores.
        defaults = ["-j1", f"--timeout={math.ceil(suite.timeout)}", "--order=lexical", "--no-gtest-sharding"]
        folder = checkout.root / (suite.build_dir or suite.root)
        argv = [sys.executable, "-P", _DRIVER, str(theirs.fileno()), *defaults, *suite.args, str(folder)]
        process = await stack.enter_async_context(
            checkout.launcher.start(argv, cwd=checkout.root, env=workspace.env, pass_fds=[theirs.fileno()])
        )
        theirs.close()
        reader, writer = await asyncio.open_connection(sock=ours, limit=limits.REPORT_BYTES)
        stack.callback(writer.transport.abort)
        assert process.stdout
        session = LitSession(reader, writer, process.stdout)
        stack.callback(session.draining.cancel)
        session.send(features=sorted(workspace.features), env=dict(workspace.env))
        discovery = await session.receive(Discovery, suite.build_timeout)
        if session.hung:
            summary = f"lit did not list the tests in {suite.build_timeout:g} s (`build_timeout`)"
            raise SuiteError(summary, session.log)
        if discovery is None:
            cause = _cause(session.log).replace(f"{checkout.root}/", "")
            kind = NoTestsError if "did not discover any tests" in session.log else SuiteError
            raise kind(f"lit could not list the tests: {cause}", session.log)
        check_count(len(discovery.tests))
        session.discovery = discovery
        yield session


def _cause(log: str) -> str:
    lines = [line for line in log.splitlines() if line.strip()] or ["it ended without a word"]
    said = next((line for line in lines if "error: " in line or "fatal: " in line), lines[-1])
    cause = said.split("error: ", 1)[-1].split("fatal: ", 1)[-1]
    return (
        f"{cause.split(', traceback: ')[0]}: {lines[-1]}"[:400] if ", traceback: " in cause else cause[:400]
    )
