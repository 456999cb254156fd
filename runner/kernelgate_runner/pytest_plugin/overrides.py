"""Running tests in spite of their skips and xfails, for a probe. It may need only Python 3.9 and pytest 7."""

from __future__ import annotations

import dis
import functools
import inspect
import sys
import unittest
from collections.abc import Callable, Collection, Iterator
from types import FrameType
from typing import Any

import pytest
from _pytest.compat import NOTSET

from .guards import is_guard

_MARKS = ("skip", "skipif", "xfail", "disabled")
_DOES_NOTHING = {"RESUME", "NOP", "LOAD_CONST", "RETURN_CONST", "RETURN_VALUE"}
_FRAMEWORKS = ("_pytest", "pluggy", "unittest")


class Overrides:
    """Lifts the skips of some tests. An id may be that of a file which skips itself when it is imported."""

    def __init__(self, ids: Collection[str], id_of: Callable[[pytest.Item | pytest.Collector], str]) -> None:
        self._ids, self._id_of = ids, id_of
        self._phase = ""
        """`collect`, `setup` or `call` while pytest does that for one of the ids."""
        self._name = ""
        self._skipped_part: pytest.TestReport | None = None
        self._replace_skips()

    def _replace_skips(self) -> None:
        """Replace the functions that skip, before the project's code can import them by name."""
        for owner, name in ((pytest, "skip"), (pytest, "xfail"), (unittest.TestCase, "skipTest")):
            setattr(owner, name, self._passable(getattr(owner, name)))
        # These act at import, on every test of the file. Only the overridden ones are run.
        for module in (unittest, unittest.case) if all("::" in id for id in self._ids) else ():
            vars(module)["skip"] = lambda reason: reason if callable(reason) else lambda test: test
            vars(module)["expectedFailure"] = lambda test: test

    def _passable(self, skip: Callable[..., object]) -> Callable[..., None]:
        @functools.wraps(skip)
        def skip_unless_guard(*args: object, **keywords: object) -> None:
            __tracebackhide__ = True
            if not self._may_go_on(sys._getframe(1)):
                skip(*args, **keywords)

        vars(skip_unless_guard)["Exception"] = getattr(skip, "Exception", unittest.SkipTest)
        return skip_unless_guard

    def _may_go_on(self, caller: FrameType) -> bool:
        if not self._phase or sys.exc_info()[0]:  # A skip in an `except` stands for a failure.
            return False
        frames = list(self._project_frames(caller))
        if not frames:
            return False
        entry = frames[-1].f_code.co_name
        if entry == "pytest_runtest_setup":  # It is no part of the test.
            return True
        is_test = self._phase == "call" and entry not in ("setUp", "asyncSetUp")
        return all(is_guard(frame, opening=is_test and frame is frames[-1]) for frame in frames)

    def _project_frames(self, frame: FrameType | None) -> Iterator[FrameType]:
        """Yield the frames from a call outward, as far as the test, fixture, hook or module that made it."""
        while frame and frame.f_globals.get("__name__", "").partition(".")[0] not in _FRAMEWORKS:
            yield frame
            frame = None if frame.f_code.co_name in (self._name, "<module>") else frame.f_back

    def _during(self, phase: str, node: pytest.Item | pytest.Collector) -> Iterator[None]:
        self._phase = phase if self._id_of(node) in self._ids else ""
        function = inspect.unwrap(node.function) if isinstance(node, pytest.Function) else None
        self._name = getattr(function, "__name__", "")
        yield
        self._phase = ""

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Iterator[None]:
        yield from self._during("collect", collector)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Iterator[None]:
        self._skipped_part = None
        yield from self._during("setup", item)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Iterator[None]:
        yield from self._during("call", item)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for item in session.items:
            # pytest skips a test whose list of parameters is empty. There is nothing to run it on.
            values = getattr(getattr(item, "callspec", None), "params", {}).values()
            if self._id_of(item) in self._ids and not any(value is NOTSET for value in values):
                _hide_marks(item)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.skipped and hasattr(report, "context"):
            self._skipped_part = report

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Iterator[None]:
        """Count a test as skipped when one of its subtests still is, or when it is only a placeholder."""
        made: Any = yield
        report = made.get_result()
        if call.when == "call" and report.passed and self._skipped_part:
            report.outcome, report.longrepr = "skipped", self._skipped_part.longrepr
        elif call.when == "call" and report.passed and self._id_of(item) in self._ids and _is_empty(item):
            report.outcome, report.longrepr = "skipped", (str(item.path), 0, "its body is empty")


def _is_empty(item: pytest.Item) -> bool:
    function = inspect.unwrap(item.function) if isinstance(item, pytest.Function) else None
    code = getattr(function, "__code__", None)
    return code is not None and {op.opname for op in dis.get_instructions(code)} <= _DOES_NOTHING


def _hide_marks(item: pytest.Item) -> None:
    """Hide the marks that switch a test off, with its class's and those that are added while it runs."""
    every = item.iter_markers_with_node
    vars(item)["iter_markers_with_node"] = lambda name=None: (
        (node, mark) for node, mark in every(name) if mark.name not in _MARKS
    )
