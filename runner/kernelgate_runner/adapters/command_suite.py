"""Suites that a shell command runs, and that report in JUnit XML."""

import asyncio
import re
import sys
import tempfile
from collections import defaultdict
from collections.abc import AsyncGenerator, Mapping, Sequence
from pathlib import Path

from pydantic import TypeAdapter

from kernelgate.model.results import ListedTest, Result, Status
from kernelgate_runner.adapters.base import Adapter, SuiteError, Workspace
from kernelgate_runner.adapters.building import Build
from kernelgate_runner.adapters.excerpts import clipped, ending
from kernelgate_runner.adapters.junit import Case, parse_junit
from kernelgate_runner.adapters.reports import check_count, in_repository, read_report, worst
from kernelgate_runner.devices.faults import FaultWatcher
from kernelgate_runner.devices.launches import LaunchCounter

_CLOCK_TICK = 0.02
_KILLED = range(129, 193)
"""How a shell exits when a signal has ended its last program."""
_SANITIZER = re.compile(r"ERROR: \w+Sanitizer: [\w-]+|WARNING: \w+Sanitizer: \w+|runtime error: .*")
_FINDING_SECONDS = 120
_FIND_REPORTS = """
import json, pathlib, sys
found = {str(path): path.stat() for path in sorted(pathlib.Path().glob(sys.argv[1])) if path.is_file()}
print(json.dumps({name: f"{status.st_ino} {status.st_ctime_ns}" for name, status in found.items()}))
"""
_STAMPS = TypeAdapter(dict[str, str])


def _with_output(result: Result, output: str, findings: Sequence[str]) -> Result:
    """Add to a failure what its report leaves out, so that excusing it hides nothing the command printed.

    That is any sanitizer's finding and, where the report has only a message, the lines that name the test.
    """
    if not result.status.is_failure:
        return result
    printed = list(findings)
    if result.log.strip() in ("", result.message.strip()):
        name = result.id.rpartition("::")[2]
        word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
        printed += [line for line in output.splitlines() if name in line and word.search(line)]
    return result.model_copy(update={"log": "\n".join([result.log, *printed])})


class CommandAdapter(Adapter):
    """Runs a suite's command. It cannot list without running, so listing gives the first results."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._build = Build(workspace)
        self._listed: list[ListedTest] | None = None
        self._unclaimed: dict[str, Result] = {}

    async def reset(self) -> None:
        self._unclaimed.clear()
        await super().reset()

    async def list_tests(self, paths: Sequence[str] | None = None) -> list[ListedTest]:
        if self._listed is None:
            cases = await self._execute(None)
            self._listed = [self._listing(case) for case in cases]
            self._unclaimed = {case.result.id: case.result for case in cases}
        return self._listed

    async def run(self, tests: Sequence[ListedTest]) -> AsyncGenerator[Result, None]:
        again = [test.id for test in tests if test.id not in self._unclaimed]
        for test in tests:
            if result := self._unclaimed.pop(test.id, None):
                yield result
        if again:
            fresh = {case.result.id: case.result for case in await self._execute(again)}
            if len(fresh) > len(again) and fresh.keys() >= {test.id for test in self._listed or ()}:
                self.narrows = False
            for id in again:
                yield fresh.get(id) or Result(id=id, status=Status.NOT_RUN, message="The report lacks it")

    def _listing(self, case: Case) -> ListedTest:
        root, result = self.workspace.checkout.root, case.result
        path = in_repository(root, case.file) if case.file else None
        listed = ListedTest(id=result.id, path=path, line=case.line if path else None)
        if result.status.is_off:
            return listed.model_copy(update={"off": result.status, "reason": result.message})
        return listed

    async def _execute(self, wanted: Sequence[str] | None) -> list[Case]:
        await self._build.build()
        with LaunchCounter(self.workspace.device) as counter:
            cases = await self._run_command(wanted, counter.listen(self.workspace.checkout.scratch))
            results = counter.added_to((case.result for case in cases), "command")
        return [case._replace(result=result) for case, result in zip(cases, results, strict=True)]

    async def _run_command(self, wanted: Sequence[str] | None, counting: Mapping[str, str]) -> list[Case]:
        checkout, suite = self.workspace.checkout, self.workspace.suite
        assert suite.run
        self.workspace.before_tests()
        before = await self._reports()
        if before:
            await asyncio.sleep(_CLOCK_TICK)  # So that a report written anew gets a later time.
        with (
            tempfile.NamedTemporaryFile("w", dir=checkout.scratch, prefix="wanted-") as file,
            FaultWatcher(self.workspace.features) as watcher,
        ):
            print(*wanted or (), sep="\n", file=file, flush=True)
            env = {**watcher.listen(checkout.scratch), "KERNELGATE_TESTS_FILE": file.name if wanted else ""}
            env["KERNELGATE_WORKERS"] = str(suite.workers or 1)
            done = await self.workspace.run(
                "sh", "-c", suite.run, env={**env, **counting}, timeout=suite.timeout
            )
            fault = watcher.first_fault(done.output)
        log = clipped(done.output)
        if done.timed_out:
            raise SuiteError(f"The test command did not finish in {suite.timeout:g} s (`timeout`)", log)
        fresh = [path for path, stamp in (await self._reports()).items() if before.get(path) != stamp]
        if not fresh:
            stale = "; what matches is stale, from before it ran" if before else ""
            raise SuiteError(
                f"The test command {ending(done.exit_code)} and wrote no report at {suite.report}{stale}", log
            )
        cases = self._read(fresh, log)
        failed = any(case.result.status.is_failure or case.result.status is Status.NOT_RUN for case in cases)
        if done.exit_code < 0 or done.exit_code in _KILLED or (done.exit_code and not failed):
            raise SuiteError(
                f"The test command {ending(done.exit_code)}, which no test in its report accounts for", log
            )
        if fault:  # Nothing says which test caused it.
            raise SuiteError(f"{fault.detector}: {fault.report.splitlines()[0]}", fault.report)
        findings = _SANITIZER.findall(done.output) if failed else []
        return [case._replace(result=_with_output(case.result, done.output, findings)) for case in cases]

    def _read(self, reports: Sequence[Path], log: str) -> list[Case]:
        root = self.workspace.checkout.root
        by_id = defaultdict(list)
        for path in reports:
            for case in parse_junit(read_report(root, path, log), str(path.relative_to(root))):
                by_id[case.result.id].append(case)
            check_count(len(by_id))
        if not by_id:
            raise SuiteError(f"The report at {self.workspace.suite.report} holds no test", log)
        return [same[0]._replace(result=worst(case.result for case in same)) for same in by_id.values()]

    async def _reports(self) -> dict[Path, str]:
        """Return each file that `report` matches, with a stamp that changes when it is written."""
        checkout, suite = self.workspace.checkout, self.workspace.suite
        # The job itself looks, since its folders may be links to anywhere.
        argv = [sys.executable, "-I", "-S", "-c", _FIND_REPORTS, str(suite.report)]
        launcher = checkout.outside_image or checkout.launcher
        done = await launcher.run(argv, cwd=checkout.root, env={}, timeout=_FINDING_SECONDS)
        try:
            return {checkout.root / name: stamp for name, stamp in _STAMPS.validate_json(done.output).items()}
        except ValueError:
            raise SuiteError(f"Cannot look for the report at {suite.report}", clipped(done.output)) from None
