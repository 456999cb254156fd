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
from kernelgate_runner.processes.transcript import Transcript
from kernelgate_runner.processes.usage import current_usage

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
    """Standard output and error together; of very much, only the start and the end."""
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
            data = f"\nkernelgate: {too_much_output(self._limit)}\n".encode()
        super().data_received(data)


def too_much_output(limit: int) -> str:
    return f"stopped at more than {limit // limits.MIB} MiB of output (`sandbox.output_mib`)"


def inherited_environment() -> dict[str, str]:
    """Return our variables, without those that would drop or excuse tests on both sides unseen."""
    return {name: value for name, value in os.environ.items() if not _CHOOSES_TESTS.fullmatch(name)}


class Launcher:
    """Runs programs directly on this machine. The sandbox overrides `command`."""

    confined = False
    """Whether `command` wraps the program in bubblewrap, which then enters `cwd` itself."""
    offline = False
    """Whether programs are cut off from the network."""
    max_tasks = 0
    """Processes and threads that one program may have at once; 0 for any number."""
    max_output = sys.maxsize
    defaults: Mapping[str, str] = {}
    """Variables for every program, unless the job gives others."""
    bins: tuple[str, ...] = ()
    """The folders that lead PATH, even one that the job gives."""

    def command(
        self, argv: Sequence[str], cwd: Path, env: Mapping[str, str]
    ) -> tuple[Sequence[str], Mapping[str, str]]:
        """Return the command to execute and its whole environment, given the job's variables."""
        return argv, {**inherited_environment(), **env}

    def inside(self, path: Path) -> Path:
        """Return the path under which a program finds this machine's `path`."""
        return path

    @asynccontextmanager
    async def start(
        self, argv: Sequence[str], *, cwd: Path, env: Mapping[str, str], pass_fds: Sequence[int] = ()
    ) -> AsyncIterator[asyncio.subprocess.Process]:
        """Start a program, with its output on `stdout`. Its exit, or the block's, kills all it started."""
        env = {**self.defaults, **env}
        if self.bins:
            rest = env.get("PATH") or self.command(argv, cwd, env)[1].get("PATH", os.defpath)
            env["PATH"] = ":".join((*self.bins, rest))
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
            supervisors = current_usage().supervisors
            supervisors[process.pid] = self.confined
            try:
                yield process
            finally:
                supervisors.pop(process.pid, None)
                lifeline.close()
                await asyncio.wait([ended], timeout=_DYING_SECONDS)

    async def run(
        self, argv: Sequence[str], *, cwd: Path, env: Mapping[str, str], timeout: float
    ) -> Finished:
        output = Transcript(_KEPT_BYTES)
        async with self.start(argv, cwd=cwd, env=env) as process:
            try:
                async with asyncio.timeout(timeout):
                    await output.follow(process.stdout)
                    return Finished(await process.wait(), output.take())
            except TimeoutError:
                return Finished(-signal.SIGKILL, output.take(), timed_out=True)


async def _end_group(process: asyncio.subprocess.Process) -> None:
    """Kill the process group at exit, in case the supervisor was killed or the system is not Linux."""
    await process.wait()
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
