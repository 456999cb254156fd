"""The runner's end of a warm pytest worker. `pytest_plugin/worker.py` is the other."""

import asyncio
import os
import shutil
import tempfile
from collections.abc import AsyncIterator, Collection
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

from lit import BooleanExpression

from kernelgate import limits
from kernelgate.model.record import Record
from kernelgate.model.results import ListedTest, Result
from kernelgate_runner import pytest_plugin as plugin
from kernelgate_runner.adapters.base import SuiteError, Workspace
from kernelgate_runner.adapters.excerpts import clipped
from kernelgate_runner.adapters.interpreters import copy_modules, copy_plugin, interpreter
from kernelgate_runner.adapters.pytest_footprints import Trace
from kernelgate_runner.devices.faults import FaultWatcher
from kernelgate_runner.devices.launches import LaunchCounter
from kernelgate_runner.processes.channel import Channel, open_channel
from kernelgate_runner.processes.launcher import too_much_output
from kernelgate_runner.processes.transcript import Transcript

_MESSAGE_BYTES = 8 * limits.MIB
_PACKAGE = "kernelgate_worker"
_MODULES = (
    *("__init__", "worker", "interpreter", "marker", "outcomes", "parallel", "shared_state"),
    *("guards", "overrides"),
)
_RECORDER = "kernelgate_recorder"
_BOOT = f"""
import gc, sys
gc.disable()  # Until pytest has loaded, collecting finds nothing and takes a quarter of the time.
sys.path = [sys.argv[1], *filter(None, sys.path), sys.argv[1] + "/plugin"]
from {_PACKAGE}.worker import main
main()
"""


class Message(Record):
    collecting: str | None = None
    """The file being imported, or empty between files."""
    test: ListedTest | None = None
    once: bool = False
    """The test cannot run twice in one session."""
    result: Result | None = None
    left: dict[str, int] = {}
    """The shared state that differs after collection or after a test, by name and checksum."""
    fatal: Result | None = None
    ready: bool = False
    environment: dict[str, str] = {}
    """What a record must have been made with, to fit. It comes with `ready`."""
    workers: int = 1
    """How many workers the suite or pytest's `-n` asks for. It comes with `ready`."""
    installed: tuple[str, ...] = ()
    """The checkout's packages for which tests get another copy. It comes with `ready`."""


class WorkerProcess:
    def __init__(
        self,
        channel: Channel,
        options: dict[str, object],
        pipe: int,
        launches: LaunchCounter,
        max_output: int,
    ) -> None:
        self._options, self.launches = options, launches
        self.channel = channel
        """Its `output` is pytest's own report, and the traceback of a crash or a hang."""
        self._pipe, self._during = pipe, ""
        self._printed = Transcript()
        self._max_output, self._output_bytes = max_output, 0

    def read_pipe(self) -> None:
        with suppress(BlockingIOError):
            self._printed.add(chunk := os.read(self._pipe, limits.MIB))
            self._output_bytes += len(chunk)
            if self._output_bytes > self._max_output:
                self.channel.kill()

    def printed(self) -> str:
        """Return what tests have printed since the last call."""
        self.read_pipe()
        return self._printed.take()

    def collect(self, only: Collection[str] | None, avoid: Collection[str]) -> None:
        """Start the session on the files in `only`, or all, less those in `avoid`."""
        self.channel.send(
            {**self._options, "only": None if only is None else list(only), "avoid": list(avoid)}
        )

    def ask(self, test: str, following: str | None) -> None:
        self._during = f", in {test}"
        self.channel.output.take()
        self.channel.send([test, following])

    async def receive(self, seconds: float) -> Message:
        try:
            return await self.channel.receive(Message, seconds)
        except ValueError as error:
            raise SuiteError("pytest's results cannot be read", str(error)) from None
        finally:
            self.read_pipe()
            if self._output_bytes > self._max_output:
                raise SuiteError(
                    f"pytest was {too_much_output(self._max_output)}{self._during}", clipped(self.printed())
                )


def _install(folder: Path, *, records: bool) -> None:
    """Copy the worker's code to `folder`, since the project's environment may lack kernelgate and lit."""
    copy_modules(plugin.__name__, _MODULES, folder / _PACKAGE)
    if records:
        shutil.copytree(Path(plugin.__file__).with_name("recorder"), folder / "startup" / _RECORDER)
    shutil.copy(BooleanExpression.__file__, folder)


def _python(workspace: Workspace) -> str:
    checkout = workspace.checkout
    python = checkout.expanded(workspace.suite.python) if workspace.suite.python else interpreter(checkout)
    if "/" not in python:
        return python
    # An environment that the user made by hand is in the work tree alone.
    if checkout.work_tree and not os.path.lexists(checkout.root / python):
        return str(checkout.work_tree / python)
    return str(checkout.root / python)


def _options(workspace: Workspace, folder: Path, number: int, trace: Trace | None) -> dict[str, object]:
    suite = workspace.suite
    root = os.path.normpath(suite.root.strip("/"))
    return {
        "folder": str(folder),
        "args": [*([] if root == "." else [f"./{root}"]), *suite.args],  # With none, `testpaths` applies.
        "overridden": list(workspace.overridden),
        "built": bool(suite.build),
        "tracks_state": workspace.leftovers.tracks_state,
        "timeout": suite.timeout,
        "number": number,
        "trace": trace and str(trace.folder),
        "workers": suite.workers,
        "log_characters": limits.MIB,
    }


@asynccontextmanager
async def start_worker(
    workspace: Workspace, number: int, trace: Trace | None
) -> AsyncIterator[WorkerProcess]:
    """Start a worker, which imports pytest and waits for `collect`. Leaving the block kills it."""
    checkout = workspace.checkout
    async with AsyncExitStack() as stack:
        folder = Path(tempfile.mkdtemp(prefix="pytest-", dir=checkout.scratch))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        _install(folder, records=bool(trace))
        if checkout.python:
            copy_plugin(folder / "plugin")
        os.mkfifo(folder / "output")
        output = os.open(folder / "output", os.O_RDWR | os.O_NONBLOCK)
        stack.callback(os.close, output)
        # Faults go straight to the pipe, out of the reach of `capfd`.
        faults = FaultWatcher(workspace.features).send_to(folder / "output")
        env = {"HYPOTHESIS_STORAGE_DIRECTORY": str(folder / "hypothesis"), **workspace.env, **faults}
        launches = stack.enter_context(LaunchCounter(workspace.device))
        env |= launches.listen(folder)
        env |= {"KERNELGATE_PROGRAMS": str(trace.notes_of(number))} if trace else {}
        argv = [_python(workspace), "-u", "-c", _BOOT, str(folder)]
        opening = open_channel(
            checkout.launcher, argv, cwd=checkout.root, env=env, message_bytes=_MESSAGE_BYTES
        )
        channel = await stack.enter_async_context(opening)
        options = _options(workspace, folder, number, trace)
        worker = WorkerProcess(channel, options, output, launches, checkout.launcher.max_output)
        asyncio.get_running_loop().add_reader(output, worker.read_pipe)
        stack.callback(asyncio.get_running_loop().remove_reader, output)
        yield worker
