"""The results of the cases that shared a process. If CTest fails the process, some case fails."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from kernelgate.model.results import Result, Status
from kernelgate_runner.adapters.ctest.cases.base import CaseRun, ProcessOutput
from kernelgate_runner.adapters.ctest.console import Attempt
from kernelgate_runner.adapters.ctest.listing import CTest
from kernelgate_runner.adapters.ctest.whole_results import process_result, skip_reason
from kernelgate_runner.adapters.excerpts import failure_lines
from kernelgate_runner.adapters.reports import worst
from kernelgate_runner.devices.faults import FaultWatcher

_SANITIZER = r"(?:ERROR|WARNING): \w+Sanitizer"
_FAILURE_OUTSIDE = re.compile(rf': Failure$|error: in "|{_SANITIZER}', re.M)


def case_results(test: CTest, attempt: Attempt, report: bytes, watcher: FaultWatcher) -> list[Result]:
    """Return results for those of `test.cases` that the process reached, or for all if it reached none."""
    assert test.reader
    process, names = process_result(test, attempt), {case.name for case in test.cases}
    output = test.reader.read_run(attempt.output, report, test.cases)
    # Only the last case can have been cut short. An earlier one lost its end with output that was too long.
    runs = [run for run in output.cases if run.status or run is output.cases[-1]]
    ours = [run for run in runs if run.name in names]
    if not ours:
        return _none_reached(test, process, in_setup=not runs)
    results = [watcher.judge(_result(test, run, process, output), run.output) for run in ours]
    if process.status.is_failure:
        others = "".join(run.output for run in runs if run.name not in names and _is_bad(run))
        _account_for(
            process, results, f"{output.between}{others}", output.after, _is_usual(test, attempt, ours)
        )
    elif process.status is Status.SKIPPED and all(result.status is Status.PASSED for result in results):
        results = [process.model_copy(update={"id": r.id, "seconds": r.seconds, "log": ""}) for r in results]
    if not results[-1].status.is_failure:
        results[-1] = watcher.judge(results[-1], f"{output.between}{output.after}")
    by_id = defaultdict(list)
    for result in results:
        by_id[result.id].append(result)
    return [worst(same) for same in by_id.values()]


def _none_reached(test: CTest, process: Result, *, in_setup: bool) -> list[Result]:
    assert test.reader
    status, message = process.status, f"{process.message}\n{failure_lines(process.log)}".strip()
    if status is Status.PASSED:
        status, message = Status.NOT_RUN, f"{test.name} exited before {test.reader.name} ran this case"
    update = {"status": status, "message": message, "seconds": 0, "in_setup": in_setup and status.is_failure}
    return [process.model_copy(update={**update, "id": test.case_id(case.name)}) for case in test.cases]


def _result(test: CTest, run: CaseRun, process: Result, output: ProcessOutput) -> Result:
    status, log = run.status, run.output
    if status is None:
        status = Status.NOT_RUN if process.status is Status.PASSED else process.status
        message = f"{process.message or 'The process exited inside this case'}\n{failure_lines(log)}"
        log = f"{log}{output.after}{process.message}"
    elif status is Status.SKIPPED:
        message = skip_reason(log)
    elif status is not Status.PASSED:
        # What follows the last case, such as a count of leaks, may be all that tells two failures apart.
        message, log = failure_lines(log), f"{log}{output.after}"
    elif process.status.is_failure and (line := _match([*test["FAIL_REGULAR_EXPRESSION"], _SANITIZER], log)):
        status, message = Status.FAILED, line
    elif line := _match(test["SKIP_REGULAR_EXPRESSION"], log):
        status, message = Status.SKIPPED, line
    else:
        message = ""
    seconds = run.seconds if run.status else max(0, process.seconds - sum(r.seconds for r in output.cases))
    return Result(
        id=test.case_id(run.name),
        status=status,
        seconds=seconds,
        message=message.strip(),
        log=log,
        in_setup=run.in_setup and status.is_failure,
    )


def _match(expressions: Sequence[str], output: str) -> str | None:
    """Return the first line on which one of CTest's regular expressions matches."""
    for expression in expressions:
        with suppress(re.error):  # Then the failure goes to the last case.
            if found := re.search(expression, output, re.S):
                return failure_lines(output[output.rfind("\n", 0, found.start()) + 1 :].partition("\n")[0])
    return None


def _is_bad(run: CaseRun) -> bool:
    return run.status is None or run.status.is_failure


def _is_usual(test: CTest, attempt: Attempt, runs: Sequence[CaseRun]) -> bool:
    """Return whether the process ended inside a case, or as it does when cases fail."""
    assert test.reader
    if runs[-1].status in (None, Status.CRASHED):
        return True
    code = attempt.exit_code
    return attempt.ending.startswith("***Failed") and (not code or code in test.reader.failure_codes)


def _account_for(process: Result, results: list[Result], between: str, after: str, is_usual: bool) -> None:
    """Add to `results` any failure of the process that its cases do not explain."""
    outside = f"{between}{after}"
    if _FAILURE_OUTSIDE.search(between):
        # GoogleTest skips, without a reason, the cases of a suite that it could not set up.
        unset = [n for n, r in enumerate(results) if r.status is Status.SKIPPED and r.message == "GTEST_SKIP"]
        for number in unset:
            update = {"status": Status.FAILED, "message": failure_lines(between), "log": outside}
            results[number] = results[number].model_copy(update={**update, "in_setup": True})
        if unset and is_usual:
            return
    elif is_usual and any(r.status.is_failure for r in results) and not _FAILURE_OUTSIDE.search(after):
        return
    # The last case takes it, since a rerun of that case follows all the others.
    last = results[-1]
    said = f"The process failed outside its cases. {process.message}\n{failure_lines(outside)}".strip()
    update = {
        "status": process.status,
        "message": f"{last.message}\n{said}" if last.status.is_failure else said,
        "log": f"{last.log}{outside}{process.message}",
    }
    results[-1] = last.model_copy(update=update)
