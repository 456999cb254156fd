"""Catch2, whose versions 2 and 3 list their cases differently and run them alike."""

import html
import re
from collections.abc import Sequence
from pathlib import Path

from kernelgate.model.results import Status
from kernelgate_runner.adapters.ctest.cases import xml_output
from kernelgate_runner.adapters.ctest.cases.base import Case, CaseReader, ProcessOutput

_SEED = ("--rng-seed", "0")
"""Newer versions shuffle the cases. One seed gives the listing, the run and any rerun the same order."""
_LISTED_2 = re.compile(r"^(.+)\t@(.+):(\d{1,9})$", re.M)
_LISTED_3 = re.compile(r"<TestCase>\s*<Name>(.*?)</Name>.*?<File>(.*?)</File>\s*<Line>(\d{1,9})<", re.S)


class _Catch2(CaseReader):
    name = "Catch2"
    # After a comma, the project's filter and ours would not combine.
    conflicts = re.compile(r"^(-[rodf]|--(reporter|out|durations|input-file|rng-seed|shard-|list-))|^[^=]*,")
    progress = xml_output.PROGRESS
    failure_codes = range(1, 256)  # Up to 3.7, the number of failed checks.

    def run_arguments(self, report: Path) -> Sequence[str]:
        return ("--reporter", "xml", "--durations", "yes", *_SEED)

    def choose(self, names: Sequence[str]) -> Sequence[str]:
        return [",".join(re.sub(r'([\\,\[\]"~]|^-)', r"\\\1", name) for name in names)]

    def read_run(self, output: str, report: bytes, cases: Sequence[Case]) -> ProcessOutput:
        return xml_output.divide(output, _conclude)


class Catch2Version2(_Catch2):
    header = re.compile(r"(^|/)catch\.hpp$")

    def list_arguments(self, report: Path) -> Sequence[str]:
        return ("--list-test-names-only", "--verbosity", "high", *_SEED)

    def read_listing(self, output: str, report: bytes) -> list[Case]:
        return [
            Case(name[1:-1] if name.startswith('"#') else name, (file, int(line)))
            for name, file, line in _LISTED_2.findall(output)
        ]


class Catch2Version3(_Catch2):
    header = re.compile(r"(^|/)catch_(all|amalgamated|session|(template_)?test_macros)\.hpp$")

    def list_arguments(self, report: Path) -> Sequence[str]:
        return ("--list-tests", "--reporter", "xml", *_SEED)

    def read_listing(self, output: str, report: bytes) -> list[Case]:
        return [
            Case(html.unescape(name), (html.unescape(file), int(line)))
            for name, file, line in _LISTED_3.findall(output)
        ]


def _conclude(case: xml_output.Attributes, body: str) -> tuple[Status | None, str]:
    if not (results := xml_output.elements("OverallResult", body)):
        return None, ""
    if results[-1].get("success") != "true":
        status = Status.FAILED
    elif results[-1].get("skips", "0") != "0" and not _has_passing_section(body):
        status = Status.SKIPPED
    elif re.search(r"\[!(should|may)fail\]", case.get("tags", "")) and 'success="false"' in body:
        status = Status.EXPECTED_FAILURE
    else:
        status = Status.PASSED
    return status, results[-1].get("durationInSeconds", "")


def _has_passing_section(body: str) -> bool:
    return any(each.get("successes", "0") != "0" for each in xml_output.elements("OverallResults", body))
