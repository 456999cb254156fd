"""Oclgrind's error reports, as failures.

Oclgrind reports a race or an invalid access on standard error, or in the file that OCLGRIND_LOG names, and
lets the program exit 0. So on a device with the `simulator` feature, an adapter passes each result through
`judged`, with all that the test printed or logged. Oclgrind empties that file for each new context, and
falls silent after OCLGRIND_MAX_ERRORS reports in one process.
"""

import re

from kernelgate.model.results import Result, Status

ENV = {"OCLGRIND_DATA_RACES": "1"}
NEVER_SILENT = {"OCLGRIND_MAX_ERRORS": str(2**31 - 1)}
"""For a process that runs many tests."""

# Every report is a headline and then tab-indented details, of which the first names the kernel.
_REPORT = re.compile(
    r"^.+\n\tKernel: .*(?:\n\t.*){0,20}"
    r"|^OCLGRIND FATAL ERROR.*(?:\n.+){0,8}"
    r"|^Oclgrind: \d+ errors generated.*",
    re.MULTILINE,
)


def first_report(output: str) -> str | None:
    found = _REPORT.search(output)
    return found and "\n".join(line for line in found[0].expandtabs(2).splitlines() if line.strip())


def judged(result: Result, output: str) -> Result:
    """The result, failed if `output` holds a report. A test that was expected to fail has done so."""
    report = first_report(output)
    if report is None or result.status in (Status.EXPECTED_FAILURE, Status.CRASHED, Status.TIMED_OUT):
        return result
    return result.model_copy(update={"status": Status.FAILED, "message": f"Oclgrind: {report}"})
