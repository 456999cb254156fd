"""Deciding which CTest tests are split into the cases of their binary."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from kernelgate_runner.adapters.ctest.cases.base import Case, CaseReader
from kernelgate_runner.adapters.ctest.cases.detection import GOOGLETEST
from kernelgate_runner.adapters.ctest.listing import CTest

_FILTER = "--gtest_filter="
_ABOUT_THE_WHOLE = ("PASS_REGULAR_EXPRESSION", "FIXTURES_SETUP", "FIXTURES_CLEANUP")
_ABOUT_THE_OUTPUT = ("FAIL_REGULAR_EXPRESSION", "SKIP_REGULAR_EXPRESSION", "TIMEOUT_AFTER_MATCH")
_ADD_EACH_CASE = ("gtest_add_tests", "parseandaddcatchtests")


def listing_command(test: CTest, reader: CaseReader, env: Mapping[str, str]) -> tuple[str, ...] | None:
    """Return the command whose cases must be listed for this test, or None if nothing needs them."""
    if reader is GOOGLETEST:
        # Even a test that stays whole needs the list, for its source line and to check that it ran.
        return test.command[:1] if _is_one_case(test, reader) else test.command
    return test.command if _can_split(test, reader, env) else None


def with_cases(
    test: CTest, reader: CaseReader, cases: Sequence[Case], env: Mapping[str, str]
) -> CTest | None:
    """Return the test with what its binary listed, or None for a shard that gets no case."""
    if not cases:
        return test
    if not _can_split(test, reader, env):
        wanted = _filter(test)
        return replace(test, reader=reader, source=next((c.source for c in cases if c.name == wanted), None))
    share = reader.share(cases, test.command, test.environment(env))
    return replace(test, reader=reader, cases=tuple(share)) if share else None


def _can_split(test: CTest, reader: CaseReader, env: Mapping[str, str]) -> bool:
    properties = _ABOUT_THE_WHOLE if reader.keeps_output else _ABOUT_THE_WHOLE + _ABOUT_THE_OUTPUT
    if test.will_fail or any(test[name] for name in properties) or _is_one_case(test, reader):
        return False
    settings = (*test.command[1:], *map("=".join, test.environment(env).items()))
    return not (reader.conflicts and any(map(reader.conflicts.search, settings)))


def _is_one_case(test: CTest, reader: CaseReader) -> bool:
    if any(frame.command.lower() in _ADD_EACH_CASE for frame in test.backtrace):
        return True
    if reader is GOOGLETEST:
        return not re.search(r"[*?:-]", _filter(test))
    return not test.backtrace  # `catch_discover_tests` and its like add tests from a generated file.


def _filter(test: CTest) -> str:
    return next((a.removeprefix(_FILTER) for a in reversed(test.command) if a.startswith(_FILTER)), "*")
