"""Turning pytest's marks and reports into statuses. It may need only Python 3.9 and pytest 7."""

from __future__ import annotations

import os
import traceback
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Any

import pytest
from _pytest.skipping import evaluate_skip_marks, evaluate_xfail_marks

from .marker import SKIP_PREFIX, DisabledMarker

_MESSAGE_LINES = 14
_LINE_CHARACTERS = 300
_SHOWN_IN_FULL = 30
_MOST_NUMBERS = 100


def listed_off(item: pytest.Item, marker: DisabledMarker) -> tuple[str | None, str]:
    """Return the status that the test's marks alone give it, and the reason."""
    try:
        if reason := marker.reason(item):
            return "disabled", reason
        if skip := evaluate_skip_marks(item):
            return "skipped", str(skip.reason)
        owners = (getattr(item, "cls", None), getattr(item, "obj", None))
        for owner in owners:
            if getattr(owner, "__unittest_skip__", False):
                return "skipped", str(getattr(owner, "__unittest_skip_why__", ""))
        if not item.config.getoption("runxfail", False) and (xfail := evaluate_xfail_marks(item)):
            return "expected_failure", str(xfail.reason)
        if any(getattr(owner, "__unittest_expecting_failure__", False) for owner in owners):
            return "expected_failure", ""
    except (Exception, pytest.fail.Exception):
        pass  # A bad mark leaves the test on, and running it shows the error.
    return None, ""


def status_and_message(reports: Sequence[pytest.TestReport], root: Path) -> tuple[str, str]:
    """Return the status and message of one run of a test."""
    for report in reports:
        if report.failed:
            text = report.longreprtext
            if text.startswith(("[XPASS(strict)]", "Unexpected success", "Failed: Unexpected success")):
                return "unexpected_pass", text
            phase = "" if report.when == "call" else f"In {report.when}: "
            return "failed", phase + failure_message(report, root)
    own = [report for report in reports if not hasattr(report, "context")]  # Not those of subtests.
    for report in own:
        if report.skipped and hasattr(report, "wasxfail"):
            return "expected_failure", str(report.wasxfail)
        if report.skipped:
            reason = skip_reason(report)
            status = "disabled" if reason.startswith(SKIP_PREFIX) else "skipped"
            return status, reason.removeprefix(SKIP_PREFIX)
    for report in own:
        if report.when == "call" and report.passed:
            return "passed", "Passed, although marked xfail" if hasattr(report, "wasxfail") else ""
    return "not_run", "pytest did not call the test"


def failed_tries(reports: Sequence[pytest.TestReport]) -> list[pytest.TestReport]:
    """Return the reports of failures, with those after which a plugin ran the test again."""
    return [report for report in reports if report.outcome not in ("passed", "skipped") and report.longrepr]


def retried_by_flaky(item: pytest.Item) -> bool:
    """Return whether the `flaky` plugin, which reports only the last try, saw the test fail."""
    return bool(getattr(item, "_flaky_current_errors", None))


def failure_log(report: pytest.TestReport) -> str:
    """Return a failure's traceback, under the subtest's name if it is one."""
    return f"{report.head_line}\n{report.longreprtext}" if hasattr(report, "context") else report.longreprtext


def in_full(value: Any) -> str | None:
    """Return a long built-in value whole, or an array's checksum. Return None for anything else."""
    with suppress(Exception):
        if isinstance(value, (str, bytes, list, tuple, dict, set)):
            return text if len(text := repr(value)) > _SHOWN_IN_FULL else None
        array = value.numpy(force=True) if type(value).__module__ == "torch" else value
        if array.ndim and not array.dtype.hasobject:
            return f"array of {array.dtype} {array.shape}, crc_{zlib.crc32(array.tobytes())}"
    return None


def numbers_held(trace: TracebackType, root: Path) -> list[str]:
    """Describe the numbers and arrays in the project's frames of a traceback, innermost first.

    They show how wrong a result is when the failure does not say. Names are left out, as they may change.
    """
    found: dict[int, str] = {}
    for frame, _ in reversed(list(traceback.walk_tb(trace))):
        file = Path(frame.f_code.co_filename)
        if file.is_relative_to(root) and "site-packages" not in file.parts:
            for name, value in list(frame.f_locals.items()):
                if name.isidentifier() and (text := _as_numbers(value)):
                    found.setdefault(id(value), text)
    return list(found.values())[:_MOST_NUMBERS]


def _as_numbers(value: Any) -> str | None:
    """Describe a number, or a collection of them by its checksum and its largest magnitude."""
    with suppress(Exception):
        if type(value) in (int, float, complex):
            return repr(value)
        if type(value) in (list, tuple, dict):
            items = list(value.values() if isinstance(value, dict) else value)
            if items and all(
                parts := [not isinstance(v, (list, tuple, dict)) and _as_numbers(v) for v in items]
            ):
                return f"{len(items)} values, crc_{zlib.crc32(repr(parts).encode())}"
        elif hasattr(type(value), "dtype"):
            array = value.numpy(force=True) if type(value).__module__ == "torch" else value
            if array.dtype.kind in "biufcV" and not array.ndim:
                return repr(array.item())
            if array.dtype.kind in "fc" and (text := in_full(array)):
                sizes = abs(array)
                return f"{text}, up to {float(sizes[sizes < float('inf')].max(initial=0))}"
            return in_full(array)
    return None


def skip_reason(report: pytest.TestReport | pytest.CollectReport) -> str:
    reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longreprtext
    return reason.removeprefix("Skipped: ")


def failure_message(report: pytest.TestReport | pytest.CollectReport, root: Path) -> str:
    if crash := getattr(report.longrepr, "reprcrash", None):
        path = Path(crash.path)
        is_own = path.is_relative_to(root) and "site-packages" not in path.parts
        place = f"{path.relative_to(root)}:{crash.lineno}: " if is_own else ""
        lines = (place + crash.message).splitlines()
    else:
        lines = report.longreprtext.splitlines()
        lines = [line[1:].removeprefix("   ") for line in lines if line.startswith("E ")] or lines
    kept = [line.replace(f"{root}{os.sep}", "")[:_LINE_CHARACTERS] for line in lines if line.strip()]
    return "\n".join(kept[:_MESSAGE_LINES])
