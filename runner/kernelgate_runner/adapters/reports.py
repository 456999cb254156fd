"""Reading and combining test reports, for every adapter."""

import os
from collections.abc import Iterable
from pathlib import Path

from kernelgate import limits
from kernelgate.errors import KernelgateError
from kernelgate.model.results import Result, Status
from kernelgate_runner.adapters.base import SuiteError
from kernelgate_runner.environments.contained import read_inside
from kernelgate_runner.environments.mounts import FIXED_ROOT

_WORST_FIRST = (
    Status.CRASHED,
    Status.TIMED_OUT,
    Status.FAILED,
    Status.UNEXPECTED_PASS,
    Status.NOT_RUN,
    Status.EXPECTED_FAILURE,
    Status.PASSED,
    Status.DISABLED,
    Status.SKIPPED,
)


def worst(results: Iterable[Result]) -> Result:
    """Combine the results of tests that share an id: the worst, with the evidence of every failure."""
    result, *others = sorted(results, key=lambda r: (_WORST_FIRST.index(r.status), not r.retried))
    failures = [other for other in others if other.status.is_failure]
    if not failures:
        return result
    log = "\n".join([result.log, *(f"{other.message}\n{other.log}" for other in failures)])
    return result.model_copy(update={"log": log, "in_setup": any(r.in_setup for r in (result, *failures))})


def read_report(folder: Path, path: Path, log: str = "") -> bytes:
    try:
        return read_inside(folder, path, limits.REPORT_BYTES)
    except KernelgateError as error:
        raise SuiteError(f"The report {error}", log) from None


def check_count(count: int) -> None:
    if count > limits.TESTS_PER_JOB:
        raise SuiteError(f"The suite has more than {limits.TESTS_PER_JOB:,} tests; split it into several")


def in_repository(root: Path, path: str) -> str | None:
    """Return `path` relative to the repository's root, or None if it lies outside."""
    normal = Path(os.path.normpath(root / path))
    return next(
        (str(normal.relative_to(r)) for r in (root, root.resolve(), FIXED_ROOT) if normal.is_relative_to(r)),
        None,
    )
