"""Reading the Oclgrind simulator's error reports.

Oclgrind reports a race or an invalid access on standard error, or in the file that OCLGRIND_LOG names, and
lets the program exit 0. It falls silent after OCLGRIND_MAX_ERRORS reports in one process.
"""

import re

ENV = {"OCLGRIND_DATA_RACES": "1"}
NEVER_SILENT = {"OCLGRIND_MAX_ERRORS": str(2**31 - 1)}
"""The variables for a process that runs many tests."""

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
