"""Starting a job's programs so that none outlives it."""

import asyncio
import os
import re
import signal
import sys
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from kernelgate import limits

_KEPT_BYTES = 4 * limits.MIB
_CHOOSES_TESTS = re.compile(
    r"PYTEST_ADDOPTS|TESTBRIDGE_TEST_ONLY|GTEST_(FILTER|TOTAL_SHARDS|SHARD_INDEX|FLAGFILE)"
    r"|LIT_(OPTS|FILTER(_OUT)?|(XFAIL|UNSUPPORTED)(_NOT)?|NUM_SHARDS|RUN_SHARD)"
)
_SUPERVISOR = (sys.executable, "-I", "-S", str(Path(__file__).with_name("supervisor.py")))
_DYING_SECONDS = 10
"""A process that is stuck inside a driver cannot be killed, and must not hold up the runner."""


@dataclass(frozen=True)
class Finished:
    exit_code: int
    """Negative for a signal; 127 when the program could not be started."""
    output: str
    """Standard output and error together; of a flood, the start and the end."""
    timed_out: bool = False


class _BoundedOutput(asyncio.StreamReaderProtocol):
    def __init__(self, reader: asyncio.StreamReader, limit: int, stop: Callable[[], None]) -> None:
        super().__init__(reader)
        self._limit = self._left = limit
        self._stop = stop

    def data_received(self, data: bytes) -> None:
        if self._left < 0:
            return
        self._left -= len(data)
        if self._left < 0:
            self._stop()
            data = f"\nkernelgate: stopped at more than {self._limit // limits.MIB} MiB of output\n".encode()
        super().data_received(data)


def inherited_environment() -> dict[str, str]:
    """Without what would leave tests out, or excuse them, on both sides of a comparison and so unseen."""
    return {name: value for name, value in os.environ.items() if not _CHOOSES_TESTS.fullmatch(name)}


class Launcher:
    """Runs programs directly on this machine. The sandbox overrides `command`."""

    confined = False
    """Whether `command` wraps the program in bubblewrap, which then enters `cwd` itself."""
    max_tasks = 0
    """Processes and threads that one program may have at once; 0 for any number."""
    max_output = sys.maxsize

    def command(
        self, argv: Sequence[str], cwd: Path, env: Mapping[str, str]
    ) -> tuple[Sequence[str], Mapping[str, str]]:
        """What to execute and its whole environment, given the variables that the job adds."""
        return argv, {**inherited_environment(), **env}

    @asynccontextmanager
    async def start(
        self, argv: Sequence[str], *, cwd: Path, env: Mapping[str, str], pass_fds: Sequence[int] = ()
    ) -> AsyncIterator[asyncio.subprocess.Process]:
        """Its output is on `stdout`. When it exits, or the block is left, all that it started is killed."""
        command, environment = self.command(argv, cwd, env)
        options = ("/" if self.confined else str(cwd), str(self.max_tasks), str(int(self.confined)))
        # With asyncio's own pipes, `wait` would hang for as long as any output is unread.
        with ExitStack() as pipes:
            watched, lifeline, output, sink = (
                pipes.enter_context(os.fdopen(descriptor, mode, buffering=0))
                for descriptor, mode in zip((*os.pipe(), *os.pipe()), ("rb", "wb") * 2, strict=True)
            )
            reader = asyncio.StreamReader()
            transport, _ = await asyncio.get_running_loop().connect_read_pipe(
                lambda: _BoundedOutput(reader, self.max_output, lifeline.close), output
            )
            pipes.callback(transport.close)
            process = await asyncio.create_subprocess_exec(
                *_SUPERVISOR,
                *options,
                *command,
                cwd="/" if self.confined else None,
                env=environment,
                stdin=watched,
                stdout=sink,
                stderr=sink,
                pass_fds=pass_fds,
                start_new_session=True,
            )
            sink.close()
            process.stdout = reader
            ended = asyncio.create_task(_end_group(process))
            try:
                yield process
            finally:
                lifeline.close()
                await asyncio.wait([ended], timeout=_DYING_SECONDS)

    async def run(
        self, argv: Sequence[str], *, cwd: Path, env: Mapping[str, str], timeout: float
    ) -> Finished:
        output = bytearray()
        async with self.start(argv, cwd=cwd, env=env) as process:
            assert process.stdout
            try:
                async with asyncio.timeout(timeout):
                    while chunk := await process.stdout.read(1 << 18):
                        output += chunk
                        if len(output) > 4 * _KEPT_BYTES:
                            del output[_KEPT_BYTES : -_KEPT_BYTES - 1]
                    return Finished(await process.wait(), _ends(output))
            except TimeoutError:
                return Finished(-signal.SIGKILL, _ends(output), timed_out=True)


async def _end_group(process: asyncio.subprocess.Process) -> None:
    """For what the supervisor could not end: it was killed itself, or the system is not Linux."""
    await process.wait()
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


def _ends(output: bytearray) -> str:
    if len(output) > 2 * _KEPT_BYTES:
        output[_KEPT_BYTES:-_KEPT_BYTES] = b"\n[...]\n"
    return output.decode(errors="replace")
