"""doctest. Its options are given with the `dt-` prefix, which cannot clash with the program's own."""

import re
from collections.abc import Sequence
from pathlib import Path

from kernelgate.model.results import Status
from kernelgate_runner.adapters.ctest.cases import xml_output
from kernelgate_runner.adapters.ctest.cases.base import Case, CaseReader, ProcessOutput


class Doctest(CaseReader):
    name = "doctest"
    header = re.compile(r"(^|/)doctest(_fwd)?\.h$")
    conflicts = re.compile(
        r"^--?(dt-)?(r|reporters|o|out|tc|test-case|ns|no-skip|f|first|l|last|q|quiet)(=|$)"
    )
    with_disabled = ("--dt-no-skip",)
    progress = xml_output.PROGRESS
    failure_codes = (1,)

    def list_arguments(self, report: Path) -> Sequence[str]:
        return ("--dt-list-test-cases", "--dt-no-skip", "--dt-reporters=xml")

    def read_listing(self, output: str, report: bytes) -> list[Case]:
        return [
            Case(case["name"], (case["filename"], int(case["line"])), case["skipped"] == "true")
            for case in xml_output.elements("TestCase", output)
            if {"name", "filename", "skipped"} <= case.keys() and case.get("line", "").isdecimal()
        ]

    def run_arguments(self, report: Path) -> Sequence[str]:
        return ("--dt-reporters=xml", "--dt-duration")

    def choose(self, names: Sequence[str]) -> Sequence[str]:
        return ["--dt-test-case=" + ",".join(re.sub(r"([\\,])", r"\\\1", name) for name in names)]

    def read_run(self, output: str, report: bytes, cases: Sequence[Case]) -> ProcessOutput:
        return xml_output.divide(output, _conclude)


def _conclude(case: xml_output.Attributes, body: str) -> tuple[Status | None, str]:
    if not (results := xml_output.elements("OverallResultsAsserts", body)):
        return None, ""
    has_failures = results[-1].get("failures") != "0"
    if results[-1].get("test_case_success", "false" if has_failures else "true") != "true":
        status = Status.FAILED
    else:
        status = Status.EXPECTED_FAILURE if has_failures else Status.PASSED
    return status, results[-1].get("duration", "")
