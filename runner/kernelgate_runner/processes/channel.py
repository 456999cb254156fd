"""Exchanging lines of JSON with a child program, over a socket that leaves its output free."""

import asyncio
import json
import socket
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from kernelgate.model.record import Record
from kernelgate_runner.processes.launcher import Launcher
from kernelgate_runner.processes.racing import running
from kernelgate_runner.processes.transcript import Transcript

_R = TypeVar("_R", bound=Record)
_POLL_SECONDS = 0.1
_LAST_OUTPUT_SECONDS = 5


class ChannelLostError(Exception):
    """The program ended or, with no exit code, did not answer in time."""

    def __init__(self, exit_code: int | None) -> None:
        self.exit_code = exit_code


@dataclass
class Channel:
    output: Transcript
    _following: asyncio.Task[None]
    _process: asyncio.subprocess.Process
    _reader: asyncio.StreamReader
    _writer: asyncio.StreamWriter

    def send(self, message: object) -> None:
        self._writer.write(f"{json.dumps(message)}\n".encode())

    async def receive(self, kind: type[_R], seconds: float) -> _R:
        """Return the next message. Raise ChannelLostError if none comes, and ValueError for a bad one."""
        deadline = asyncio.get_running_loop().time() + seconds
        reading = asyncio.create_task(self._reader.readline())
        try:
            # A forked child can hold the socket open after the program has died.
            while not (await asyncio.wait([reading], timeout=_POLL_SECONDS))[0]:
                if self._process.returncode is not None:
                    break
                if asyncio.get_running_loop().time() > deadline:
                    raise ChannelLostError(None)
            with suppress(ConnectionError):
                if reading.done() and (line := reading.result()).endswith(b"\n"):
                    return kind.model_validate_json(line)
        finally:
            reading.cancel()
        raise ChannelLostError(await self.finish(seconds))

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            self._process.kill()

    async def finish(self, seconds: float) -> int | None:
        """End the program's input, and return its exit code, or None if it does not exit in time."""
        with suppress(OSError):
            self._writer.write_eof()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._process.wait(), seconds)
            await asyncio.wait([self._following], timeout=_LAST_OUTPUT_SECONDS)
        return self._process.returncode


@asynccontextmanager
async def open_channel(
    launcher: Launcher, argv: Sequence[str], *, cwd: Path, env: Mapping[str, str], message_bytes: int
) -> AsyncIterator[Channel]:
    """Start the program, with the socket's descriptor as its last argument. Leaving the block kills it."""
    async with AsyncExitStack() as stack:
        ours, theirs = map(stack.enter_context, socket.socketpair())
        starting = launcher.start([*argv, str(theirs.fileno())], cwd=cwd, env=env, pass_fds=[theirs.fileno()])
        process = await stack.enter_async_context(starting)
        theirs.close()
        reader, writer = await asyncio.open_connection(sock=ours, limit=message_bytes)
        stack.callback(writer.transport.abort)
        output = Transcript()
        following = await stack.enter_async_context(running(output.follow(process.stdout)))
        yield Channel(output, following, process, reader, writer)
