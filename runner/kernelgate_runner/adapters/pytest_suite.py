"""pytest suites, in warm workers, each of which is replaced when a test kills it."""

import time
from collections import defaultdict
from collections.abc import AsyncGenerator, Collection, Mapping, Sequence
from contextlib import AsyncExitStack, aclosing, suppress
from dataclasses import dataclass, field

from kernelgate import limits
from kernelgate.model.results import ListedTest, Result, Status
from kernelgate_runner.adapters.base import Adapter, NoTestsError, SuiteError, Workspace
from kernelgate_runner.adapters.building import Build
from kernelgate_runner.adapters.excerpts import clipped, ending
from kernelgate_runner.adapters.footprints import Footprints
from kernelgate_runner.adapters.pytest_footprints import Trace
from kernelgate_runner.adapters.pytest_worker import WorkerProcess, start_worker
from kernelgate_runner.devices.faults import FaultWatcher
from kernelgate_runner.processes.channel import ChannelLostError
from kernelgate_runner.processes.racing import merged

_LEAST_IMPORT_SECONDS = 20
"""Starting, importing a file and exiting each get this long, or the suite's timeout if that is more."""
_TRACEBACK_SECONDS = 0.3
"""Extra time after the timeout, for the worker to print where the test hangs."""


@dataclass
class _Session:
    worker: WorkerProcess
    tests: dict[str, ListedTest] = field(default_factory=dict)
    settled: dict[str, Result] = field(default_factory=dict)
    """Files that failed or were skipped at collection."""
    single_use: set[str] = field(default_factory=set)
    ran: set[str] = field(default_factory=set)
    prepared_for: str | None = None
    """The test whose fixtures are being kept."""
    failed: bool = False

    def can_run(self, test: str) -> bool:
        return self.prepared_for in (None, test) and not (test in self.single_use and test in self.ran)


class PytestAdapter(Adapter):
    """Drives the first worker. Each further one has an adapter of its own for the length of a run."""

    can_override = True

    def __init__(self, workspace: Workspace, number: int = 0) -> None:
        super().__init__(workspace)
        self._number, self._workers = number, 1
        self._build = Build(workspace)
        self._import_seconds = max(workspace.suite.timeout, _LEAST_IMPORT_SECONDS)
        self._stack = AsyncExitStack()
        self._session: _Session | None = None
        self._waiting: WorkerProcess | None = None
        """A worker that has started, and has collected nothing yet."""
        self._files: frozenset[str] | None = frozenset()
        """The files that workers collect; None for everything."""
        self._fatal_files: dict[str, Result] = {}
        """Files whose import killed a worker."""
        self._exit_checked = False
        self._environment: Mapping[str, str] = {}
        self._trace = Trace.of(workspace.checkout) if workspace.records and not number else None

    async def warm_up(self) -> None:
        if not (self.workspace.suite.configure or self.workspace.suite.build):
            self.workspace.before_tests()
            with suppress(SuiteError):  # Listing raises it again.
                self._waiting = await self._start()

    async def list_tests(self, paths: Sequence[str] | None = None) -> list[ListedTest]:
        await self._build.build()
        if not (self.workspace.checkout.root / (root := self.workspace.suite.root)).exists():
            raise NoTestsError(f"The suite's `root`, {root}, does not exist")
        await self._include(paths)
        session = await self._open_session()
        return [*session.tests.values(), *(ListedTest(id=path, path=path) for path in self._fatal_files)]

    def deal(self, tests: Sequence[ListedTest]) -> Mapping[str, int]:
        return self.workspace.dealer.deal(tests, self._workers)

    async def run(self, tests: Sequence[ListedTest]) -> AsyncGenerator[Result, None]:
        await self._include([test.path or test.id.partition("::")[0] for test in tests])
        numbers, shares = self.deal(tests), defaultdict(list)
        for test in tests:
            shares[numbers[test.id]].append(test)
        async with AsyncExitStack() as stack:
            runs = []
            for number, share in shares.items():
                adapter = self._further(number) if number else self
                if number:
                    stack.push_async_callback(adapter.close)
                runs.append(adapter._run_in_order(share))
            async for result in await stack.enter_async_context(aclosing(merged(runs))):
                yield result.model_copy(update={"worker": numbers[result.id]})
        self._exit_checked |= bool(shares.keys() - {0})

    def _further(self, number: int) -> "PytestAdapter":
        """Return the adapter of a further worker, which imports the same files as this one."""
        further = PytestAdapter(self.workspace, number)
        further._build, further._files, further._fatal_files = self._build, self._files, {**self._fatal_files}
        further._exit_checked, further._trace = self._exit_checked, self._trace
        return further

    async def _run_in_order(self, tests: Sequence[ListedTest]) -> AsyncGenerator[Result, None]:
        for index, test in enumerate(tests):
            if self._session and not self._session.can_run(test.id):
                await self.close()
            session = await self._open_session()
            file = test.id.partition("::")[0]
            if (
                known := session.settled.get(test.id)
                or session.settled.get(file)
                or self._fatal_files.get(file)
            ):
                yield known.model_copy(update={"id": test.id})
            elif test.id not in session.tests:
                yield Result(id=test.id, status=Status.NOT_RUN, message="pytest did not collect this test")
            else:
                later = (tests[after].id for after in range(index + 1, len(tests)))
                runnable = (name for name in later if name in session.tests and name not in session.settled)
                yield await self._run_one(session, test.id, next(runnable, None))
        # Only a session that ends has an exit code.
        if self._session and self._session.ran and not self._exit_checked:
            self._exit_checked = True
            await self._finish(self._session)

    async def footprints(self, tests: Sequence[ListedTest]) -> Footprints | None:
        trace, self._trace = self._trace, None
        try:
            return trace.footprints(self._environment) if trace else None
        except (ValueError, LookupError, TypeError):
            return None  # A test has damaged the trace.

    async def environment(self, names: Collection[str]) -> Mapping[str, str]:
        return {name: self._environment.get(name, "") for name in names}

    async def close(self) -> None:
        self._session = self._waiting = None
        await self._stack.aclose()

    async def _finish(self, session: _Session) -> None:
        exit_code = await session.worker.channel.finish(self._import_seconds)
        log = clipped(session.worker.printed() + session.worker.channel.output.take())
        await self.close()
        if exit_code != 0 and not (exit_code == 1 and session.failed):
            how = f"did not exit in {self._import_seconds:g} s" if exit_code is None else ending(exit_code)
            raise SuiteError(f"pytest {how} after the tests, and no test accounts for that", log)

    async def _include(self, paths: Sequence[str] | None) -> None:
        if self._files is not None and (paths is None or not self._files.issuperset(paths)):
            self._files = None if paths is None else self._files.union(paths)
            if self._session:
                await self.close()

    async def _start(self) -> WorkerProcess:
        return await self._stack.enter_async_context(start_worker(self.workspace, self._number, self._trace))

    async def _open_session(self) -> _Session:
        await self._build.build()
        self.workspace.before_tests()
        while self._session is None:
            worker, self._waiting = self._waiting or await self._start(), None
            worker.collect(self._files, self._fatal_files)
            try:
                self._session = await self._collect(_Session(worker))
            finally:
                if self._session is None:
                    await self.close()
        return self._session

    async def _collect(self, session: _Session) -> _Session | None:
        """Read the worker's listing. Return None if a file killed it; the next worker avoids that."""
        file = ""
        try:
            while not (message := await session.worker.receive(self._import_seconds)).ready:
                file = message.collecting or ""
                if fatal := message.fatal:
                    cause = fatal.message.rpartition("\n")[2]
                    raise SuiteError(f"pytest cannot collect {fatal.id}: {cause}", fatal.log)
                if test := message.test:
                    session.tests[test.id] = test
                    session.single_use.update([test.id] if message.once else [])
                if result := message.result:
                    session.settled[result.id] = result
                    session.failed |= result.status.is_failure
                if len(session.tests) > limits.TESTS_PER_JOB:
                    raise SuiteError(f"the suite has more than {limits.TESTS_PER_JOB} tests; split it")
        except ChannelLostError as lost:
            result = self._lost_result(session, file, lost, self._import_seconds)
            if not file or file in self._fatal_files:
                raise SuiteError(f"pytest could not list the tests: {_cause(result)}", result.log) from None
            self._fatal_files[file] = result.model_copy(
                update={"message": f"In collection: {result.message}", "in_setup": True}
            )
            return None
        session.worker.printed()
        on_import = session.worker.launches.take()  # What imports launch belongs to no test.
        if self._trace:
            self._trace.add(self._number, None, on_import or ())
        self._environment = message.environment
        self.installed = message.installed
        self._workers = min(max(message.workers, 1), limits.WORKERS)
        self.workspace.leftovers.in_process.update(message.left.items())
        return session

    async def _run_one(self, session: _Session, test: str, following: str | None) -> Result:
        timeout, started = self.workspace.suite.timeout, time.monotonic()
        session.prepared_for = ""  # If the caller is cancelled now, this worker is fit for no test.
        session.ran.add(test)
        # pytest would keep even the test's own fixtures for an immediate rerun.
        following = None if following == test else following
        session.worker.ask(test, following)
        try:
            result = (await session.worker.receive(timeout + _TRACEBACK_SECONDS)).result
            if self.workspace.leftovers.tracks_state:
                left = (await session.worker.receive(self._import_seconds)).left
                self.workspace.leftovers.in_process.update(left.items())
        except ChannelLostError as lost:
            failure = self._lost_result(session, test, lost, timeout)
            [failure] = session.worker.launches.added_to([failure], "test")
            await self.close()
            return failure.model_copy(update={"seconds": time.monotonic() - started})
        if result is None or result.id != test:
            raise SuiteError(f"pytest answered for another test than {test}")
        session.prepared_for = following
        session.failed |= result.status.is_failure
        printed = session.worker.printed()
        log = f"{result.log}\n--- Output ---\n{printed}".lstrip() if printed else result.log
        result = FaultWatcher(self.workspace.features).judge(result, printed)
        [result] = session.worker.launches.added_to([result], "test")
        if self._trace:
            self._trace.add(self._number, test, result.launches)
        return result.model_copy(update={"log": log if result.status.is_failure else clipped(log)})

    def _lost_result(self, session: _Session, test: str, lost: ChannelLostError, seconds: float) -> Result:
        printed, terminal = session.worker.printed(), session.worker.channel.output.take()
        if lost.exit_code is None:
            status, headline = Status.TIMED_OUT, f"No result after {seconds:g} s"
        else:
            status, headline = Status.CRASHED, f"Python {ending(lost.exit_code)}"
        root = f"{self.workspace.checkout.root.resolve()}/"
        frames = [line for line in terminal.splitlines() if line.startswith(f'  File "{root}')]
        own = [frame.replace(root, "") for frame in frames if "site-packages" not in frame]
        lines = [headline, *printed.strip().splitlines()[-3:], *own[:5]]
        message = "\n".join(line[:300] for line in lines)
        return Result(id=test, status=status, message=message, log=printed + terminal)


def _cause(result: Result) -> str:
    """Return the line that best says why pytest did not start."""
    errors = [line.removeprefix("E ").strip() for line in result.log.splitlines() if "error" in line.lower()]
    last = errors or result.log.strip().splitlines() or [result.message]
    return last[-1][:300]
