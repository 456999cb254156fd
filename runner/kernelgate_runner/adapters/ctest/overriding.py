"""Switching a CTest test, or cases of its binary, on without an edit."""

import os
from collections.abc import Set
from dataclasses import replace
from pathlib import Path

from kernelgate_runner.adapters.base import SuiteError
from kernelgate_runner.adapters.ctest.listing import CTest
from kernelgate_runner.adapters.ctest.reaching import paths_in


def overridden(test: CTest, ids: Set[str], root: Path) -> CTest:
    """Return the test with whatever switches off one of `ids` taken away. Other tests stay as they are."""
    if ids.isdisjoint(test.ids):
        return test
    # Projects register a test that they did not build as `echo skipped`, and disable that.
    if test.command and not _names_a_file_in(test, root.resolve()):
        raise SuiteError(
            f"the command of {test.name} names no file of the project, so it may be a placeholder"
        )
    freed = [case for case in test.cases if case.disabled and test.case_id(case.name) in ids]
    if test.reader and (freed or not (test.cases or test.disabled or test.will_fail)):
        test = test.extended(test.reader.with_disabled, {})
    return replace(
        test,
        properties={name: test[name] for name in test.properties if name not in ("DISABLED", "WILL_FAIL")},
        cases=tuple(replace(case, disabled=False) if case in freed else case for case in test.cases),
        by_name=bool(freed),
    )


def _names_a_file_in(test: CTest, root: Path) -> bool:
    inside = (path for path in paths_in(test, test.command) if Path(path).is_relative_to(root))
    return any(map(os.path.isfile, inside))  # `Path.is_file` raises for a word that is too long.
