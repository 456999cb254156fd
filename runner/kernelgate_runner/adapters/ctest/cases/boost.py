"""Boost.Test: cases are read from its log, at the level that shows each one enter and leave."""

import re
from collections.abc import Sequence
from pathlib import Path

from kernelgate.model.results import Status
from kernelgate_runner.adapters.ctest.cases.base import Case, CaseReader, CaseRun, ProcessOutput

_UNIT = re.compile(r'tu\d+\[.*color=(\w+),label="([^|]*)\|(.*?)\((\d{1,9})\)(.*)"\];')
_EVENT = re.compile(
    r'(?:[^\s(]+\(\d+\): )?(?:(?P<verb>Entering|Leaving) test (?P<kind>case|suite|module) "(?P<name>.*)"'
    r"(?:; testing time: (?P<time>\d{1,15})(?P<unit>us|ms|mks))?"
    r'|Test (?:case|suite) "(?P<skipped>.*?)" is skipped because (?P<reason>.*))$'
)
_SUMMARY = re.compile(r"^(?:\*\*\* .* detected.*|Running \d+ test cases?\.\.\.|)\n", re.M)
_ERROR = re.compile(r'error: in "')
_SIGNAL = re.compile(r'fatal error: in ".*": (?:memory access violation|signal: )')
_IN_SETUP = re.compile(r'last checkpoint: ".*" fixture (?:ctor|entry|setup)')
_NO_ERRORS = "*** No errors detected"


class BoostTest(CaseReader):
    name = "Boost.Test"
    header = re.compile(r"^boost/test/")
    conflicts = re.compile(
        r"^(-[lfktox]|--(log|run_test|output_format|color_output|no_color_output|list_))"
        r"|^BOOST_TEST_(LOGGER|LOG_FORMAT|LOG_SINK|OUTPUT_FORMAT|RUN_FILTERS)="
    )
    progress = re.compile(rb'(?:Entering|Leaving) test case "')
    failure_codes = (200, 201)

    def list_arguments(self, report: Path) -> Sequence[str]:
        return ("--list_content=DOT",)

    def read_listing(self, output: str, report: bytes) -> list[Case]:
        cases: list[Case] = []
        suites: list[str] = []
        for line in output.partition("digraph G {")[2].splitlines():
            if unit := _UNIT.fullmatch(line):
                color, name, file, number, notes = unit.groups()
                expected = re.search(r"\|expected failures=(\d{1,9})", notes)
                path = "/".join((*suites[-1:], name)).removeprefix("/")
                cases.append(
                    Case(path, (file, int(number)), color != "green", int(expected[1]) if expected else 0)
                )
            elif line == "{":  # The unit before it is a suite, or the module.
                suites.append(cases.pop().name if suites and cases else "")
            elif line == "}":
                del suites[-1:]
        return cases

    def run_arguments(self, report: Path) -> Sequence[str]:
        return ("--log_level=test_suite", "--color_output=no")

    def choose(self, names: Sequence[str]) -> Sequence[str]:
        return [f"--run_test={':'.join(names)}"]

    def read_run(self, output: str, report: bytes, cases: Sequence[Case]) -> ProcessOutput:
        if "Entering test module" not in output and _NO_ERRORS in output:  # The program diverts its log.
            return ProcessOutput([CaseRun(case.name, Status.PASSED) for case in cases if not case.disabled])
        log = _Log(cases)
        for line in output.splitlines():
            log.read(line)
        return log.finish()


class _Log:
    """Follows the log line by line. It names a case without its suites."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self._cases = {case.name: case for case in cases}
        self._runs: list[CaseRun] = []
        self._suites: list[str] = []
        self._open: str | None = None
        self._printed: list[str] = []
        self._between: list[str] = []

    def read(self, line: str) -> None:
        event = _EVENT.search(line) if "ing test " in line or " is skipped " in line else None
        if not event or event.start():
            self._printed.append(f"{line[: event.start()] if event else line}\n")
        if not event:
            return
        if event["skipped"]:
            self._skip(event["skipped"], event["reason"])
        elif event["kind"] == "suite":
            self._suites = (
                [*self._suites, event["name"]] if event["verb"] == "Entering" else self._suites[:-1]
            )
        elif event["kind"] == "case" and event["verb"] == "Entering":
            self._between.append(self._take())
            self._open = "/".join((*self._suites, event["name"]))
        elif event["kind"] == "case" and self._open:
            self._leave(self._open, int(event["time"] or 0) / (1e3 if event["unit"] == "ms" else 1e6))

    def finish(self) -> ProcessOutput:
        if self._open:
            self._runs.append(CaseRun(self._open, None, self._take()))
        return ProcessOutput(
            self._runs, *(_SUMMARY.sub("", t) for t in ("".join(self._between), self._take()))
        )

    def _take(self) -> str:
        text, self._printed = "".join(self._printed), []
        return text

    def _skip(self, unit: str, reason: str) -> None:
        if reason != "disabled":  # Which it also says of the cases that were not chosen.
            names = [unit] if unit in self._cases else [n for n in self._cases if n.startswith(f"{unit}/")]
            self._runs += [CaseRun(name, Status.SKIPPED, reason) for name in names]

    def _leave(self, name: str, seconds: float) -> None:
        printed, self._open = self._take(), None
        errors = len(_ERROR.findall(printed))
        if _SIGNAL.search(printed):
            status = Status.CRASHED
        elif errors > self._cases.get(name, Case(name)).expected_failures:
            status = Status.FAILED
        else:
            status = Status.EXPECTED_FAILURE if errors else Status.PASSED
        self._runs.append(CaseRun(name, status, printed, seconds, bool(_IN_SETUP.search(printed))))
