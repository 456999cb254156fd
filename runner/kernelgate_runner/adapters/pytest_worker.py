"""The runner's end of a warm pytest worker. `plugin/worker.py` is the other."""

import asyncio
import json
import os
import shutil
import socket
import sys
import tempfile
from collections.abc import AsyncIterator, Collection
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from kernelgate import limits
from kernelgate.model.record import Record
from kernelgate.model.results import ListedTest, Result
from kernelgate_runner import pytest_plugin as plugin
from kernelgate_runner.adapters.base import SuiteError, Workspace
from kernelgate_runner.devices.opencl import oclgrind

_PACKAGE = "kernelgate_worker"
_BOOT = f"""
import sys
sys.path = [sys.argv[1], *filter(None, sys.path)]
from {_PACKAGE}.worker import main
main()
"""
_POLL_SECONDS = 0.1


class Message(Record):
    collecting: str | None = None
    """The file being imported, or empty between files."""
    test: ListedTest | None = None
    once: bool = False
    """The test cannot run twice in one session."""
    result: Result | None = None
    fatal: Result | None = None
    ready: bool = False
    installed: tuple[str, ...] = ()
    """With `ready`: the checkout's packages for which tests get another copy."""


class WorkerLostError(Exception):
    """The worker ended or, with no exit code, did not answer in time."""

    def __init__(self, exit_code: int | None) -> None:
        self.exit_code = exit_code


class _Transcript:
    """Of a flood, the start and the end."""

    def __init__(self) -> None:
        self._kept = bytearray()

    def add(self, chunk: bytes) -> None:
        self._kept += chunk
        del self._kept[limits.MIB : -limits.MIB]

    def take(self) -> str:
        kept, self._kept = self._kept, bytearray()
        return kept.decode(errors="replace")


class Worker:
    def __init__(
        self,
        process: asyncio.subprocess.Process,
        channel: tuple[asyncio.StreamReader, asyncio.StreamWriter],
        output: int,
    ) -> None:
        self._process, self._output = process, output
        self._reader, self._writer = channel
        self._printed = _Transcript()
        self.terminal = _Transcript()
        """pytest's own report, and the traceback of a crash or a hang."""
        self._following = asyncio.create_task(self._follow_terminal())
        asyncio.get_running_loop().add_reader(output, self._read_output)

    async def _follow_terminal(self) -> None:
        assert self._process.stdout
        while chunk := await self._process.stdout.read(1 << 16):
            self.terminal.add(chunk)

    def _read_output(self) -> None:
        with suppress(BlockingIOError):
            self._printed.add(os.read(self._output, limits.MIB))

    def printed(self) -> str:
        """What tests have printed since the last call."""
        self._read_output()
        return self._printed.take()

    def ask(self, test: str, following: str | None) -> None:
        self.terminal.take()
        self._writer.write(json.dumps([test, following]).encode() + b"\n")

    async def receive(self, seconds: float) -> Message:
        reading = asyncio.create_task(self._reader.readline())
        deadline = asyncio.get_running_loop().time() + seconds
        try:
            # A forked child can hold the channel open after the worker has died.
            while not (await asyncio.wait([reading], timeout=_POLL_SECONDS))[0]:
                if self._process.returncode is not None:
                    raise WorkerLostError(self._process.returncode)
                if asyncio.get_running_loop().time() > deadline:
                    raise WorkerLostError(None)
            if (line := reading.result()).endswith(b"\n"):
                return Message.model_validate_json(line)
        except ConnectionError:
            pass
        except ValueError as error:
            raise SuiteError("pytest's results cannot be read", str(error)) from None
        finally:
            reading.cancel()
        raise WorkerLostError(await self._exit_code(seconds))

    async def finish(self, seconds: float) -> int | None:
        """Let the session end as pytest would. None if it does not."""
        with suppress(OSError):
            self._writer.write_eof()
        return await self._exit_code(seconds)

    async def _exit_code(self, seconds: float) -> int | None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self._process.returncode is None:  # `wait` would also wait for its children.
                    await asyncio.sleep(0.005)
            await asyncio.wait([self._following], timeout=1)
        return self._process.returncode

    def detach(self) -> None:
        asyncio.get_running_loop().remove_reader(self._output)
        self._writer.close()


def _install(folder: Path) -> None:
    """The project's environment need hold neither kernelgate nor lit."""
    (folder / _PACKAGE).mkdir()
    for name in ("__init__.py", "worker.py", "marker.py", "outcomes.py"):
        shutil.copy(Path(plugin.__file__).with_name(name), folder / _PACKAGE)
    lit = find_spec("lit")
    assert lit
    assert lit.origin
    shutil.copy(Path(lit.origin).with_name("BooleanExpression.py"), folder)


def _python(workspace: Workspace) -> str:
    checkout, python = workspace.checkout, workspace.suite.python or sys.executable
    if "/" not in python:
        return python
    # An environment that the user made by hand is in the work tree alone.
    if checkout.work_tree and not os.path.lexists(checkout.root / python):
        return str(checkout.work_tree / python)
    return str(checkout.root / python)


def _environment(workspace: Workspace, folder: Path) -> dict[str, str]:
    env = {"HYPOTHESIS_STORAGE_DIRECTORY": str(folder / "hypothesis"), **workspace.env}
    if "simulator" in workspace.features:  # Out of the reach of `capfd`.
        env |= {**oclgrind.NEVER_SILENT, "OCLGRIND_LOG": str(folder / "output")}
    return env


@asynccontextmanager
async def start_worker(
    workspace: Workspace, only: Collection[str] | None, avoid: Collection[str]
) -> AsyncIterator[Worker]:
    """It collects the files in `only`, or all, less those in `avoid`. Leaving the block kills it."""
    suite, checkout = workspace.suite, workspace.checkout
    async with AsyncExitStack() as stack:
        folder = Path(tempfile.mkdtemp(prefix="pytest-", dir=checkout.scratch))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        _install(folder)
        os.mkfifo(folder / "output")
        output = os.open(folder / "output", os.O_RDWR | os.O_NONBLOCK)
        stack.callback(os.close, output)
        ours, theirs = map(stack.enter_context, socket.socketpair())
        root = os.path.normpath(suite.root.strip("/"))
        orders = {
            "folder": str(folder),
            "channel": theirs.fileno(),
            "args": [*([] if root == "." else [f"./{root}"]), *suite.args],  # With none, `testpaths` applies.
            "only": None if only is None else list(only),
            "avoid": list(avoid),
            "built": bool(suite.build),
            "timeout": suite.timeout,
            "log_characters": limits.LOG_CHARACTERS,
        }
        (folder / "orders.json").write_text(json.dumps(orders))
        starting = checkout.launcher.start(
            [_python(workspace), "-u", "-c", _BOOT, str(folder)],
            cwd=checkout.root,
            env=_environment(workspace, folder),
            pass_fds=[theirs.fileno()],
        )
        process = await stack.enter_async_context(starting)
        theirs.close()
        worker = Worker(process, await asyncio.open_connection(sock=ours, limit=limits.MIB), output)
        stack.callback(worker.detach)
        yield worker
