"""GoogleTest's cases inside CTest's tests."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from kernelgate import limits
from kernelgate.errors import KernelgateError
from kernelgate.model.record import Record
from kernelgate.model.results import Result, Status
from kernelgate_runner.adapters.ctest.listing import CTest
from kernelgate_runner.environments.contained import read_inside

Cases = Mapping[str, tuple[str, int] | None]
"""`Suite.Case` to its file and line."""

BANNER = "[==========] "

_FILTER = "--gtest_filter="
_UNFINISHED = "It exited before GoogleTest finished"
_ABOUT_THE_WHOLE = ("WILL_FAIL", "PASS_REGULAR_EXPRESSION", "FIXTURES_SETUP", "FIXTURES_CLEANUP")


class _Case(Record):
    name: str
    file: str | None = None
    line: int = 0
    status: str = ""
    result: str = ""


class _Suite(Record):
    name: str
    testsuite: tuple[_Case, ...] = ()


class _Listing(Record):
    testsuites: tuple[_Suite, ...]


def read_report(scratch: Path, path: Path) -> tuple[_Suite, ...] | None:
    """Return the suites that `--gtest_output=json` wrote to `path`, or None if it wrote no such report."""
    try:
        content = read_inside(scratch, path, limits.REPORT_BYTES)
        return _Listing.model_validate_json(content.decode(errors="replace")).testsuites
    except (KernelgateError, ValueError):
        return None


def read_cases(scratch: Path, path: Path) -> Cases:
    return {
        f"{suite.name}.{case.name}": (case.file, case.line) if case.file else None
        for suite in read_report(scratch, path) or ()
        for case in suite.testsuite
    }


def _filter(test: CTest) -> str:
    return next((a.removeprefix(_FILTER) for a in reversed(test.command) if a.startswith(_FILTER)), "*")


def _is_one_case(test: CTest) -> bool:
    scanned = any(frame.command == "gtest_add_tests" for frame in test.backtrace)
    return scanned or not re.search(r"[*?:-]", _filter(test))


def listing_command(test: CTest) -> tuple[str, ...]:
    """Return the command that lists a test's cases. One-case tests share their whole binary's."""
    return (*(test.command[:1] if _is_one_case(test) else test.command), "--gtest_list_tests")


def expand(test: CTest, cases: Cases) -> list[CTest]:
    """Return a test for each case if `test` runs many, and otherwise the test itself."""
    test = replace(test, googletest=bool(cases))
    if _is_one_case(test):
        return [replace(test, source=cases.get(_filter(test)))]
    if not cases or any(test[name] for name in _ABOUT_THE_WHOLE):
        return [test]
    runs_disabled = "--gtest_also_run_disabled_tests" in test.command
    return [
        replace(
            test,
            id=f"{test.name}::{case}",
            source=source,
            command=(*test.command, f"{_FILTER}{case}"),
            properties={**test.properties, "DISABLED": ("True",)}
            if re.search(r"(^|[./])DISABLED_", case) and not runs_disabled
            else test.properties,
        )
        for case, source in cases.items()
    ]


def reporting(test: CTest, report: Path) -> CTest:
    return (
        replace(test, command=(*test.command, f"--gtest_output=json:{report}")) if test.googletest else test
    )


def by_own_report(result: Result, suites: tuple[_Suite, ...] | None) -> Result:
    """Judge a pass with no summary by its JSON report: `main` returned early, or has its own printer."""
    if suites is None:
        return result.model_copy(update={"status": Status.NOT_RUN, "message": _UNFINISHED})
    started = [case for suite in suites for case in suite.testsuite if case.status == "RUN"]
    if any(case.result != "SKIPPED" for case in started):
        return result
    status, message = (
        (Status.SKIPPED, "GTEST_SKIP") if started else (Status.NOT_RUN, "GoogleTest ran no case")
    )
    return result.model_copy(update={"status": status, "message": message})


def corrected(result: Result, output: str) -> Result:
    """Correct a pass by GoogleTest's summary, since it exits 0 after skipping or matching nothing."""
    if BANNER not in output or result.status not in (Status.PASSED, Status.SKIPPED):
        return result
    passed = sum(map(int, re.findall(r"^\[  PASSED  \] (\d{1,9}) test", output, re.M)))
    if re.search(r"^\[  FAILED  \] \d+ tests?, listed below", output, re.M):
        status, message = Status.FAILED, "GoogleTest reports a failure"
    elif passed and output.count("[==========] Running") <= output.count("[  PASSED  ]"):
        return result
    elif "[  SKIPPED ]" in output:
        reason = re.search(r": Skipped\n([^\[\n].*)", output)
        status, message = Status.SKIPPED, reason[1][:400] if reason else "GTEST_SKIP"
    elif result.status is Status.SKIPPED:
        return result
    elif "[  PASSED  ]" not in output or passed:
        status, message = Status.NOT_RUN, _UNFINISHED
    elif "YOU HAVE" in output and "DISABLED" in output:
        status, message = Status.DISABLED, "Every case that it runs is DISABLED_"
    else:
        status, message = Status.NOT_RUN, "Its GoogleTest filter matches no case"
    return result.model_copy(update={"status": status, "message": message})
