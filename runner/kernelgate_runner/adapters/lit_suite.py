"""lit suites. A test's id is its file's path from the repository root."""

import re
import signal
from collections import defaultdict, deque
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

from kernelgate.model.results import ListedTest, Result, Status
from kernelgate_runner.adapters.base import Adapter, SuiteError, Workspace
from kernelgate_runner.adapters.building import Build
from kernelgate_runner.adapters.excerpts import clipped, ending, failure_lines
from kernelgate_runner.adapters.lit_session import Discovered, LitResult, LitSession, hung, lit_session
from kernelgate_runner.adapters.reports import in_repository, worst
from kernelgate_runner.devices.faults import FaultWatcher
from kernelgate_runner.devices.launches import LaunchCounter
from kernelgate_runner.processes.channel import ChannelLostError

_STATUSES = {
    "PASS": Status.PASSED,
    "FLAKYPASS": Status.PASSED,
    "XFAIL": Status.EXPECTED_FAILURE,
    "XPASS": Status.UNEXPECTED_PASS,
    "TIMEOUT": Status.TIMED_OUT,
    "UNSUPPORTED": Status.SKIPPED,
    "EXCLUDED": Status.SKIPPED,
}
_SHELL_CRASHES = {
    128 + s for s in (signal.SIGILL, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGSEGV)
}
_CANNOT_START = (126, 127)
_GRACE_SECONDS = 30
_Running = dict[int, tuple[str, FaultWatcher, LaunchCounter]]
_FRAMING = re.compile(r"^(?:Exit Code: .*|Command Output .*|--|# [.`]---.*|# note: .*)$|^# (?:\| ?)?", re.M)


class _LitStoppedError(Exception):
    """lit died or hung."""

    def __init__(self, status: Status, log: str) -> None:
        self.result = Result(id="", status=status, message="lit stopped while running it", log=log)


class LitAdapter(Adapter):
    can_override = True

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._build = Build(workspace)

    async def list_tests(self, paths: Sequence[str] | None = None) -> list[ListedTest]:
        suite = self.workspace.suite
        await (self._build.configure() if suite.configure else self._build.build())
        try:
            return await self._list()
        except SuiteError:
            if not (suite.configure and suite.build):
                raise
        await self._build.build()  # Many a lit config calls tools that the build makes.
        return await self._list()

    async def _list(self) -> list[ListedTest]:
        async with lit_session(self.workspace) as session:
            found = session.discovery.tests
            return [_listing(id, [found[i] for i in same]) for id, same in self._indexes(session).items()]

    def _indexes(self, session: LitSession) -> dict[str, list[int]]:
        """Return lit's test numbers by id. A file has several if site configs share its folder."""
        indexes = defaultdict(list)
        for index, test in enumerate(session.discovery.tests):
            indexes[in_repository(self.workspace.checkout.root, test.path) or test.path].append(index)
        return indexes

    async def run(self, tests: Sequence[ListedTest]) -> AsyncGenerator[Result, None]:
        await self._build.build()
        self.workspace.before_tests()
        async with aclosing(self._run(deque(dict.fromkeys(test.id for test in tests)))) as results:
            async for result in results:
                yield result

    async def _run(self, waiting: deque[str], *, serial: bool = False) -> AsyncGenerator[Result, None]:
        while waiting:  # Again only when a test took lit down with it.
            running: _Running = {}
            try:
                async with (
                    lit_session(self.workspace) as session,
                    aclosing(
                        self._serve(session, waiting, running, 1 if serial else session.discovery.workers)
                    ) as results,
                ):
                    async for result in results:
                        yield result
            except _LitStoppedError as stopped:  # Outside the session, so that its processes are gone.
                for result in await self._blamed(stopped, [id for id, *_ in running.values()]):
                    yield result
            finally:
                for _, watcher, counter in running.values():
                    watcher.close()
                    counter.close()

    async def _blamed(self, stopped: _LitStoppedError, suspects: Sequence[str]) -> list[Result]:
        """Return the results of the tests that ran when lit stopped. All fail, unless one stops it alone."""
        again = [result async for result in self._run(deque(suspects), serial=True)] if suspects[1:] else []
        if any(result.message == stopped.result.message for result in again):
            return again
        return [stopped.result.model_copy(update={"id": id}) for id in suspects]

    async def _serve(
        self, session: LitSession, waiting: deque[str], running: _Running, workers: int
    ) -> AsyncGenerator[Result, None]:
        indexes, found = self._indexes(session), session.discovery
        parts: dict[str, list[Result]] = {}

        def start(id: str) -> None:
            index, watcher = indexes[id][len(parts[id])], FaultWatcher(self.workspace.features)
            counter, scratch = LaunchCounter(self.workspace.device), self.workspace.checkout.scratch
            running[index] = (id, watcher, counter)
            env = watcher.listen(scratch) | counter.listen(scratch)
            session.channel.send({"index": index, "env": env, "override": id in self.workspace.overridden})

        while waiting or running:
            while waiting and len(running) < workers:
                if (id := waiting.popleft()) in indexes:
                    parts[id] = []
                    start(id)
                else:
                    yield Result(id=id, status=Status.NOT_RUN, message="lit does not find this test")
            if not running:
                return
            seconds = (found.timeout or self.workspace.suite.build_timeout) + _GRACE_SECONDS
            try:
                reported = await session.channel.receive(LitResult, seconds)
                id, watcher, counter = running.pop(reported.index)
            except (ChannelLostError, ValueError, KeyError) as error:
                status = Status.TIMED_OUT if hung(error) else Status.CRASHED
                raise _LitStoppedError(status, clipped(session.channel.output.take())) from None
            with watcher, counter:
                [result] = counter.added_to([_result(id, reported, found.tests[reported.index])], "test")
                parts[id].append(watcher.judge(result, _FRAMING.sub("", reported.output)))
            if len(parts[id]) < len(indexes[id]) and not parts[id][-1].status.is_failure:
                start(id)
            else:
                yield worst(parts.pop(id))


def _listing(id: str, same: Sequence[Discovered]) -> ListedTest:
    path = None if id.startswith("/") else id
    if all(test.off for test in same):
        return ListedTest(id=id, path=path, off=Status(str(same[0].off)), reason=same[0].reason)
    return ListedTest(id=id, path=path)


def _result(id: str, reported: LitResult, listed: Discovered) -> Result:
    status = _STATUSES.get(reported.code, Status.FAILED if reported.failure else Status.NOT_RUN)
    exit_code = int(found[1]) if (found := re.match(r"Exit Code: (-?\d{1,9})\n", reported.output)) else 0
    # Every command before the last one succeeded.
    last_command = reported.output.rpartition("# executed command: ")[2]
    message = failure_lines(_FRAMING.sub("", last_command).replace("error: command failed", "failed"))
    if status is Status.FAILED and (exit_code < 0 or exit_code in _SHELL_CRASHES):
        status = Status.CRASHED
        message = f"It {ending(exit_code if exit_code < 0 else 128 - exit_code)}\n{message}"
    elif status is Status.PASSED:
        message = "It passed only on a retry" if reported.code == "FLAKYPASS" else ""
    elif status is Status.UNEXPECTED_PASS:
        message = f"It passed despite {listed.reason or 'XFAIL'}"
    elif status is Status.TIMED_OUT:
        message = f"It was stopped after {reported.seconds:.0f} s"
    elif status.is_off:
        message = listed.reason or message
    retried = reported.code == "FLAKYPASS"
    return Result(
        id=id,
        status=status,
        seconds=reported.seconds,
        message=message,
        log="" if status is Status.PASSED and not retried else reported.output,
        in_setup=reported.code == "UNRESOLVED" or (status is Status.FAILED and exit_code in _CANNOT_START),
        retried=retried,
    )
