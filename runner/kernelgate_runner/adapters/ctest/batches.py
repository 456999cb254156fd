"""Running some tests through CTest.

CTest selects by regular expression or by a number that shifts with its filters, and keeps its own order. So
each batch gets a test file of its own, with the tests numbered and their commands and properties copied.
"""

import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from kernelgate.model.results import Result, Status
from kernelgate_runner.adapters.base import SuiteError, Workspace
from kernelgate_runner.adapters.ctest import googletest
from kernelgate_runner.adapters.ctest.listing import CTest
from kernelgate_runner.adapters.excerpts import clipped, ending, failure_lines
from kernelgate_runner.adapters.junit import parse_junit
from kernelgate_runner.adapters.reports import read_report
from kernelgate_runner.devices.faults import FaultWatcher
from kernelgate_runner.processes.launcher import Finished

_SELECTING = {
    *("-R", "--tests-regex", "-E", "--exclude-regex", "-L", "--label-regex", "-LE", "--label-exclude"),
    *("-I", "--tests-information", "-U", "--union", "--tests-from-file", "--exclude-from-file"),
}
_OURS_TO_HANDLE = ("COST", "FIXTURES_SETUP", "FIXTURES_CLEANUP", "FIXTURES_REQUIRED", "MEASUREMENT")
_SETTINGS = """
set(CTEST_CUSTOM_MAXIMUM_PASSED_TEST_OUTPUT_SIZE 1000000)
set(CTEST_CUSTOM_MAXIMUM_FAILED_TEST_OUTPUT_SIZE 1000000)
set(CTEST_CUSTOM_TEST_OUTPUT_TRUNCATION middle)
"""
_ENDING = re.compile(r"^ *\d+/\d+ Test +#\d+: (\d+) \.*(.*\*\*\*(?:Timeout|Exception).*?) +[\d.]+ sec$", re.M)
_GRACE_SECONDS = 60


@contextmanager
def batch_folder(workspace: Workspace) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=workspace.checkout.scratch, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def literal(text: str) -> str:
    """Quote `text` as a CMake bracket argument."""
    guard = "=" * (1 + max(map(len, re.findall("=+", text)), default=0))
    return f"[{guard}[\n{text}]{guard}]"


def _definition(number: int, command: Sequence[str], properties: Mapping[str, Sequence[str]]) -> str:
    settings = [
        f"{literal(name)} {literal(';'.join(value.replace(';', chr(92) + ';') for value in values))}"
        for name, values in properties.items()
        if name not in _OURS_TO_HANDLE
    ]
    return (
        f"add_test({number} {' '.join(map(literal, command))})\n"
        f"set_tests_properties({number} PROPERTIES {' '.join(settings)})\n"
    )


def _running_arguments(args: Sequence[str]) -> list[str]:
    """Return CTest's arguments without the filters, which the listing has already applied."""
    kept = []
    remaining = iter(args)
    for argument in remaining:
        if argument in _SELECTING:
            next(remaining, None)
        elif argument.partition("=")[0] not in _SELECTING:
            kept.append(argument)
    return kept


async def execute(
    workspace: Workspace,
    folder: Path,
    tests: Sequence[CTest],
    extra_env: Sequence[Mapping[str, str]],
    *args: str,
) -> Finished:
    """Run `tests` in the new, empty `folder`, each under its place in the sequence as its name."""
    checkout, suite = workspace.checkout, workspace.suite
    build = checkout.root / str(suite.build_dir)
    timeouts = [float("".join(test["TIMEOUT"]) or 0) or suite.timeout for test in tests]
    definitions = [
        _definition(
            number,
            test.command,
            {
                **test.properties,
                "TIMEOUT": [str(timeout)],
                "DEPENDS": [
                    str(n) for n, first in enumerate(tests[:number]) if first.name in test["DEPENDS"]
                ],
                "ENVIRONMENT": [*test["ENVIRONMENT"], *map("=".join, env.items())],
            },
        )
        for number, (test, timeout, env) in enumerate(zip(tests, timeouts, extra_env, strict=True))
    ]
    custom = f"include({literal(str(build / 'CTestCustom.cmake'))} OPTIONAL){_SETTINGS}"
    for name, text in (("CTestTestfile.cmake", "".join(definitions)), ("CTestCustom.cmake", custom)):
        with (folder / name).open("x") as file:
            file.write(text)
    return await checkout.launcher.run(
        ["ctest", "-j1", *args, "--test-dir", str(folder), "--no-tests=error"],
        cwd=build,
        env=workspace.env,
        # CTest times each test itself. This leaves room for `--repeat`.
        timeout=10 * sum(timeouts) + _GRACE_SECONDS,
    )


async def run_batch(workspace: Workspace, tests: Sequence[CTest]) -> dict[CTest, Result]:
    """Run tests up to the first failure, and return their results. There is at least one."""
    with batch_folder(workspace) as folder, ExitStack() as stack:
        watchers = [stack.enter_context(FaultWatcher(workspace.features)) for _ in tests]
        envs = [watcher.listen(workspace.checkout.scratch) for watcher in watchers]
        report = folder / "ctest.xml"
        args = [*_running_arguments(workspace.suite.args), "--stop-on-failure", "--output-junit", str(report)]
        steps = [googletest.reporting(test, folder / f"{number}.json") for number, test in enumerate(tests)]
        done = await execute(workspace, folder, steps, envs, *args)
        log = clipped(done.output)
        if done.timed_out or done.exit_code < 0:
            raise SuiteError(f"CTest {'hung' if done.timed_out else ending(done.exit_code)}", log)
        prefix = f"{workspace.checkout.root}/".encode()
        content = read_report(workspace.checkout.scratch, report, log)
        reported = {
            case.result.id: case.result for case in parse_junit(content.replace(prefix, b""), report.name)
        }
        endings = dict(_ENDING.findall(done.output))
        results = {}
        for number, (test, watcher) in enumerate(zip(tests, watchers, strict=True)):
            if said := reported.get(str(number)):
                result = _result(test, said, endings.get(said.id, ""))
                if test.googletest and result.status is Status.PASSED and googletest.BANNER not in said.log:
                    own = googletest.read_report(workspace.checkout.scratch, folder / f"{number}.json")
                    result = googletest.by_own_report(result, own)
                results[test] = watcher.judge(result, said.log)
    if not results:
        raise SuiteError(f"CTest {ending(done.exit_code)} and reported none of the tests it was given", log)
    if done.exit_code and all(r.status in (Status.PASSED, Status.SKIPPED) for r in reported.values()):
        raise SuiteError(f"CTest {ending(done.exit_code)}, which no test in its report accounts for", log)
    return results


def _result(test: CTest, reported: Result, how: str) -> Result:
    """Refine CTest's result, which hides timeouts, crashes and WILL_FAIL. `how` is its progress line."""
    status, message = reported.status, reported.message
    if "***Timeout" in how:
        status, message = Status.TIMED_OUT, f"It was stopped after {reported.seconds:.0f} s"
    elif how:
        cause = how.replace("***Exception:", "")
        status, message = Status.CRASHED, f"{cause}\n{failure_lines(reported.log)}".strip()
    elif test.will_fail and status is Status.PASSED:
        status, message = Status.EXPECTED_FAILURE, "WILL_FAIL"
    elif test.will_fail and status is Status.FAILED:
        status, message = Status.UNEXPECTED_PASS, "It passed despite WILL_FAIL"
    elif status in (Status.SKIPPED, Status.NOT_RUN):
        message = failure_lines(reported.log) or message
    update = {"id": test.id, "status": status, "message": message}
    result = googletest.corrected(reported.model_copy(update=update), reported.log)
    return result.model_copy(update={"log": ""}) if result.status is Status.PASSED else result
