"""The result of a CTest test as a whole."""

import re

from kernelgate.model.results import Result, Status
from kernelgate_runner.adapters.ctest.cases.detection import GOOGLETEST
from kernelgate_runner.adapters.ctest.cases.googletest import runs_in_report
from kernelgate_runner.adapters.ctest.console import Attempt
from kernelgate_runner.adapters.ctest.listing import CTest
from kernelgate_runner.adapters.excerpts import failure_lines

_BANNER = "[==========] "
_UNFINISHED = "It exited before GoogleTest finished"
_COULD_NOT_START = (126, 127)
_RAN_NO_CASE = re.compile(r"^=+\nNo tests ran$|^\[doctest\] test cases: +0 \|", re.M)


def process_result(test: CTest, attempt: Attempt) -> Result:
    """Return CTest's own judgement. The message says how the process ended, and the log what it printed."""
    how = attempt.ending
    if how == "Passed":
        status, message = (Status.EXPECTED_FAILURE, "WILL_FAIL") if test.will_fail else (Status.PASSED, "")
    elif how.startswith("***Failed") and test.will_fail:
        status, message = Status.UNEXPECTED_PASS, "It passed despite WILL_FAIL"
    elif how.startswith("***Failed"):
        code = f"It exited with code {attempt.exit_code}" if attempt.exit_code else "It failed"
        status, message = Status.FAILED, how.removeprefix("***Failed").strip() or code
    elif how.startswith("***Timeout"):
        status, message = Status.TIMED_OUT, f"It was stopped after {attempt.seconds:.0f} s"
    elif how.startswith("***Skipped"):
        status, message = Status.SKIPPED, "CTest skipped it"
    elif "***Exception" in how:
        status, message = Status.CRASHED, how.replace("***Exception:", "").strip()
    else:
        status, message = Status.NOT_RUN, "CTest could not run it"
    return Result(
        id=test.id,
        status=status,
        seconds=attempt.seconds,
        message=message,
        log=attempt.output,
        in_setup=status is Status.FAILED and attempt.exit_code in _COULD_NOT_START,
    )


def whole_result(test: CTest, attempt: Attempt, report: bytes) -> Result:
    """Return the result of a test that is not split into cases. `report` is GoogleTest's, if it wrote one."""
    result = process_result(test, attempt)
    status, message, output = result.status, result.message, attempt.output
    if status is Status.CRASHED:
        message = f"{message}\n{failure_lines(output)}".strip()
    elif status in (Status.FAILED, Status.SKIPPED, Status.NOT_RUN):
        by_expression = "regular expression" in message
        message = (
            "\n".join((message, failure_lines(output))) if by_expression else failure_lines(output) or message
        )
    if status in (Status.PASSED, Status.SKIPPED) and _BANNER in output:
        status, message = _by_summary(status, output) or (status, message)
    elif status is Status.PASSED and test.reader is GOOGLETEST:
        status, message = _by_report(report) or (status, message)
    elif status is Status.PASSED and _RAN_NO_CASE.search(output):
        status, message = Status.NOT_RUN, "Its filter matches no case"
    log = f"{output}{result.message}" if status.is_failure else output
    return result.model_copy(update={"status": status, "message": message.strip(), "log": log})


def _by_report(report: bytes) -> tuple[Status, str] | None:
    """Correct a pass with no summary: `main` returned early, or has its own printer."""
    if not report:
        return Status.NOT_RUN, _UNFINISHED
    statuses = {run.status for run in runs_in_report(report)}
    if Status.FAILED in statuses:
        return Status.FAILED, "GoogleTest reports a failure"
    if Status.PASSED in statuses:
        return None
    return (Status.SKIPPED, "GTEST_SKIP") if statuses else (Status.NOT_RUN, "GoogleTest ran no case")


def _by_summary(status: Status, output: str) -> tuple[Status, str] | None:
    """Correct a pass by GoogleTest's summary, since it exits 0 after skipping or matching nothing."""
    passed = sum(map(int, re.findall(r"^\[  PASSED  \] (\d{1,9}) test", output, re.M)))
    if re.search(r"^\[  FAILED  \] \d+ tests?, listed below", output, re.M):
        return Status.FAILED, "GoogleTest reports a failure"
    if passed and output.count("[==========] Running") <= output.count("[  PASSED  ]"):
        return None
    if "[  SKIPPED ]" in output:
        return Status.SKIPPED, skip_reason(output)
    if status is Status.SKIPPED:
        return None
    if "[  PASSED  ]" not in output or passed:
        return Status.NOT_RUN, _UNFINISHED
    if "YOU HAVE" in output and "DISABLED" in output:
        return Status.DISABLED, "Every case that it runs is DISABLED_"
    return Status.NOT_RUN, "Its GoogleTest filter matches no case"


def skip_reason(output: str) -> str:
    """Return the reason that a skipped test printed."""
    if ": Skipped\n" not in output and _BANNER not in output and output.strip():
        return failure_lines(output)
    reason = re.search(r": Skipped\n([^\[\n].*)", output)
    return reason[1][:400] if reason else "GTEST_SKIP"
