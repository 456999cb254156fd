"""Running a batch of tests through CTest.

CTest selects by regular expression or by a number that shifts with its filters, and keeps its own order. So
each batch gets a test file of its own, with the tests numbered and their commands and properties copied.
"""

import asyncio
import re
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from kernelgate import limits
from kernelgate.errors import KernelgateError
from kernelgate_runner.adapters.base import SuiteError, Workspace
from kernelgate_runner.adapters.ctest.console import Attempt, Console
from kernelgate_runner.adapters.ctest.listing import CTest
from kernelgate_runner.adapters.ctest.resources import resource_spec
from kernelgate_runner.adapters.excerpts import clipped, ending
from kernelgate_runner.environments.contained import read_inside

_SELECTING = {
    *("-R", "--tests-regex", "-E", "--exclude-regex", "-L", "--label-regex", "-LE", "--label-exclude"),
    *("-I", "--tests-information", "-U", "--union", "--tests-from-file", "--exclude-from-file"),
}
_CHANGING_THE_CONSOLE = {"-Q", "--quiet", "--progress", "--output-on-failure", "--debug"}
_OURS_TO_HANDLE = {
    *("COST", "MEASUREMENT", "GENERATED_RESOURCE_SPEC_FILE"),
    *("FIXTURES_SETUP", "FIXTURES_CLEANUP", "FIXTURES_REQUIRED"),
}
_PLAIN_CONSOLE = {"CTEST_OUTPUT_ON_FAILURE": "0", "CTEST_PROGRESS_OUTPUT": "0"}
_EXIT_CODE = re.compile(rb'<Name>(\d+)</Name>|name="Exit Value">\s*<Value>(\d+)<')
_GRACE_SECONDS = 60


@contextmanager
def batch_folder(workspace: Workspace) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=workspace.checkout.scratch, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def read_if_written(workspace: Workspace, path: Path) -> bytes:
    """Return the content of a file in a batch's folder, or nothing if it cannot be read."""
    try:
        return read_inside(workspace.checkout.scratch, path, limits.REPORT_BYTES)
    except KernelgateError:
        return b""


async def execute(
    workspace: Workspace, folder: Path, tests: Sequence[CTest], *args: str
) -> Mapping[int, Sequence[Attempt]]:
    """Run `tests` in the new, empty `folder`. Return the attempts of those that ended, by their places."""
    suite, root = workspace.suite, workspace.checkout.root
    # A binary's own TIMEOUT is for all of it. Without one, each of its cases gets the suite's.
    timeouts = [test.timeout or suite.timeout * (len(test.cases) + 1 if test.cases else 1) for test in tests]
    watched = {n: t.reader.progress for n, t in enumerate(tests) if t.reader and t.cases and not t.timeout}
    _write(folder / "CTestTestfile.cmake", "".join(_definitions(tests, timeouts)))
    custom = root / str(suite.build_dir) / "CTestCustom.cmake"
    _write(folder / "CTestCustom.cmake", f"include({_literal(str(custom))} OPTIONAL)\n")
    argv = ["ctest", "-j1", *_resources(workspace, folder, tests), *_running_arguments(args)]
    argv += ["--verbose", "-T", "Test", "--test-dir", str(folder), "--no-tests=error"]
    console = Console(watched)
    env = {**workspace.env, **_PLAIN_CONSOLE}
    async with workspace.checkout.launcher.start(argv, cwd=custom.parent, env=env) as process:
        # CTest times each test itself. This leaves room for `--repeat`.
        deadline = time.monotonic() + 10 * sum(timeouts) + _GRACE_SECONDS
        exit_code = await _follow(process, console, suite.timeout, deadline)
    attempts = {n: each for n, each in console.attempts.items() if n < len(tests)}
    failed = any(each[-1].ending not in ("Passed", "***Skipped") for each in attempts.values())
    if not attempts or (exit_code and (exit_code < 0 or not failed)):
        how = "hung" if exit_code is None else ending(exit_code)
        raise SuiteError(f"CTest {how}, which no test accounts for", clipped(console.log.take()))
    for number, code in _exit_codes(workspace, folder) if failed else ():
        if number in attempts:
            attempts[number][-1].exit_code = code
    return attempts


async def _follow(
    process: asyncio.subprocess.Process, console: Console, case_seconds: float, deadline: float
) -> int | None:
    """Read CTest's output and return its exit code, or None as soon as it or a case takes too long."""
    assert process.stdout
    while True:
        slowest = console.slowest()
        limit = min(deadline, slowest[0] + case_seconds) if slowest else deadline
        with suppress(TimeoutError):
            async with asyncio.timeout(limit - time.monotonic()):
                if not (chunk := await process.stdout.read(limits.MIB)):
                    return await process.wait()
            console.feed(chunk)
            if time.monotonic() < limit or console.slowest() != slowest:
                continue
        if slowest:
            console.end(slowest[1], "***Timeout", case_seconds)
        return None


def _exit_codes(workspace: Workspace, folder: Path) -> Iterator[tuple[int, int]]:
    """Yield the places and exit codes of failed tests, which CTest tells only in its dashboard report."""
    tag = read_if_written(workspace, folder / "Testing/TAG").decode(errors="replace").partition("\n")[0]
    report = read_if_written(workspace, folder / "Testing" / re.sub(r"[^\d-]", "", tag) / "Test.xml")
    number = -1
    for name, code in _EXIT_CODE.findall(report):
        if name:
            number = int(name)
        else:
            yield number, int(code)


def _resources(workspace: Workspace, folder: Path, tests: Sequence[CTest]) -> list[str]:
    """Return the arguments that allocate the job's devices. The suite's own come later, and so win."""
    if spec := resource_spec(tests, devices=workspace.device.count):
        _write(folder / "resources.json", spec)
        return ["--resource-spec-file", str(folder / "resources.json")]
    return []


def _write(path: Path, text: str) -> None:
    with path.open("x") as file:
        file.write(text)


def _literal(text: str) -> str:
    """Quote `text` as a CMake bracket argument."""
    guard = "=" * (1 + max(map(len, re.findall("=+", text)), default=0))
    return f"[{guard}[\n{text}]{guard}]"


def _definitions(tests: Sequence[CTest], timeouts: Sequence[float]) -> Iterator[str]:
    for number, (test, timeout) in enumerate(zip(tests, timeouts, strict=True)):
        depends = [str(n) for n, first in enumerate(tests[:number]) if first.name in test["DEPENDS"]]
        properties = {**test.properties, "TIMEOUT": [str(timeout)], "DEPENDS": depends}
        settings = [
            f"{_literal(name)} {_literal(';'.join(value.replace(';', chr(92) + ';') for value in values))}"
            for name, values in properties.items()
            if name not in _OURS_TO_HANDLE
        ]
        yield f"add_test({number} {' '.join(map(_literal, test.command))})\n"
        yield f"set_tests_properties({number} PROPERTIES {' '.join(settings)})\n"


def _running_arguments(args: Sequence[str]) -> list[str]:
    """Return CTest's arguments without the filters, which the listing has already applied."""
    kept = []
    remaining = iter(args)
    for argument in remaining:
        if argument in _SELECTING:
            next(remaining, None)
        elif argument.partition("=")[0] not in _SELECTING | _CHANGING_THE_CONSOLE:
            kept.append(argument)
    return kept
