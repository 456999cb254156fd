"""Starting a job's programs so that none outlives it."""

import asyncio
import os
import signal
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from kernelgate import limits

_KEPT_BYTES = 4 * limits.MIB


@dataclass(frozen=True)
class Finished:
    exit_code: int
    """Negative for a signal."""
    output: str
    """Standard output and error together; of a flood, the start and the end."""
    timed_out: bool = False


class Launcher:
    """Runs programs directly on this machine. The sandbox overrides `command`."""

    def command(
        self, argv: Sequence[str], cwd: Path, env: Mapping[str, str]
    ) -> tuple[Sequence[str], Mapping[str, str]]:
        """What to execute and its whole environment, given the variables that the job adds."""
        return argv, {**os.environ, **env}

    @asynccontextmanager
    async def start(
        self, argv: Sequence[str], *, cwd: Path, env: Mapping[str, str], pass_fds: Sequence[int] = ()
    ) -> AsyncIterator[asyncio.subprocess.Process]:
        """Its output is on `stdout`. Leaving the block kills it and all that it started."""
        command, environment = self.command(argv, cwd, env)
        process = await asyncio.create_subprocess_exec(
            *command,
            cwd=cwd,
            env=environment,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            pass_fds=pass_fds,
            start_new_session=True,
        )
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()

    async def run(
        self, argv: Sequence[str], *, cwd: Path, env: Mapping[str, str], timeout: float
    ) -> Finished:
        output = bytearray()
        async with self.start(argv, cwd=cwd, env=env) as process:
            assert process.stdout
            try:
                async with asyncio.timeout(timeout):
                    while chunk := await process.stdout.read(1 << 16):
                        output += chunk
                        del output[_KEPT_BYTES:-_KEPT_BYTES]
                    return Finished(await process.wait(), output.decode(errors="replace"))
            except TimeoutError:
                return Finished(-signal.SIGKILL, output.decode(errors="replace"), timed_out=True)
