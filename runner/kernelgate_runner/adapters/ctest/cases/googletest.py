"""GoogleTest: cases are read from its usual output, or from its JSON report if it prints none."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from kernelgate.model.record import Record
from kernelgate.model.results import Status
from kernelgate_runner.adapters.ctest.cases.base import Case, CaseReader, CaseRun, ProcessOutput

_START = re.compile(r"\[ RUN      \] (\S+)\n")
_END = re.compile(r"\[ +(OK|FAILED|SKIPPED) +\] ([^\s,]+)(?:, where .*?)?(?: \((\d{1,12}) ms\))?$\n?", re.M)
_SUMMARY = re.compile(r"^(?:\[[-= A-Z]{10}\].*| *\d+ FAILED TEST.*| *YOU HAVE \d+ DISABLED.*|)\n", re.M)
_IN_SETUP = re.compile(r"thrown in (?:SetUp\(\)|the test fixture's constructor)")
_DISABLED = re.compile(r"(^|[./])DISABLED_")
_STATUSES = {"OK": Status.PASSED, "FAILED": Status.FAILED, "SKIPPED": Status.SKIPPED}


class _Failure(Record):
    failure: str = ""


class _Case(Record):
    name: str
    file: str | None = None
    line: int = 0
    status: str = ""
    result: str = ""
    failures: tuple[_Failure, ...] = ()


class _Suite(Record):
    name: str
    testsuite: tuple[_Case, ...] = ()


class _Report(Record):
    testsuites: tuple[_Suite, ...]


class GoogleTest(CaseReader):
    name = "GoogleTest"
    header = re.compile(r"(^|/)g(test|mock)\.h$")
    keeps_output = True
    unsharded = {"GTEST_TOTAL_SHARDS": "1", "GTEST_SHARD_INDEX": "0"}
    with_disabled = ("--gtest_also_run_disabled_tests",)
    progress = re.compile(rb"\[ RUN      \] |\[       OK \] ")
    failure_codes = (1,)

    def list_arguments(self, report: Path) -> Sequence[str]:
        return ("--gtest_list_tests", *self.run_arguments(report))

    def read_listing(self, output: str, report: bytes) -> list[Case]:
        return [
            Case(name, (case.file, case.line) if case.file else None, bool(_DISABLED.search(name)))
            for name, case in _reported(report)
        ]

    def share(self, cases: Sequence[Case], command: Sequence[str], env: Mapping[str, str]) -> list[Case]:
        if (
            "--gtest_also_run_disabled_tests" in command
            or env.get("GTEST_ALSO_RUN_DISABLED_TESTS", "0") != "0"
        ):
            cases = [replace(case, disabled=False) for case in cases]
        total, index = env.get("GTEST_TOTAL_SHARDS", ""), env.get("GTEST_SHARD_INDEX", "")
        if not (total.isdecimal() and index.isdecimal() and int(index) < int(total)):
            return list(cases)
        # GoogleTest deals the enabled cases out to the shards in turn.
        mine, dealt = [], 0
        for case in cases:
            if dealt % int(total) == int(index):
                mine.append(case)
            dealt += not case.disabled
        return mine

    def run_arguments(self, report: Path) -> Sequence[str]:
        return (f"--gtest_output=json:{report}",)

    def choose(self, names: Sequence[str]) -> Sequence[str]:
        return [f"--gtest_filter={':'.join(names)}"]

    def read_run(self, output: str, report: bytes, cases: Sequence[Case]) -> ProcessOutput:
        before, *started = _START.split(output)
        if not started:
            return ProcessOutput(runs_in_report(report), after=_SUMMARY.sub("", output))
        runs, outside = [], [before]
        for name, text in zip(started[::2], started[1::2], strict=True):
            end = next((end for end in _END.finditer(text) if end[2] == name), None)
            printed = text[: end.start()] if end else text
            status, seconds = (_STATUSES[end[1]], int(end[3] or 0) / 1000) if end else (None, 0)
            runs.append(CaseRun(name, status, printed, seconds, bool(_IN_SETUP.search(printed))))
            outside.append(_SUMMARY.sub("", text[end.end() :]) if end else "")
        return ProcessOutput(runs, _SUMMARY.sub("", "".join(outside[:-1])), outside[-1])


def runs_in_report(report: bytes) -> list[CaseRun]:
    """Return the cases that started, according to the file that `--gtest_output=json` wrote."""
    return [
        CaseRun(
            name,
            Status.FAILED if case.failures else Status.SKIPPED if case.result == "SKIPPED" else Status.PASSED,
            "".join(f"{each.failure.replace(chr(10), ': Failure' + chr(10), 1)}\n" for each in case.failures),
        )
        for name, case in _reported(report)
        if case.status == "RUN"
    ]


def _reported(report: bytes) -> Iterator[tuple[str, _Case]]:
    try:
        suites = _Report.model_validate_json(report.decode(errors="replace")).testsuites
    except ValueError:
        return
    yield from ((f"{suite.name}.{case.name}", case) for suite in suites for case in suite.testsuite)
