"""The questions that kernelgate asks of a suite type, with the answers that most types give."""

import pkgutil
import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from kernelgate.config.suite_types import SuiteType
from kernelgate.frameworks.definitions import Language, Reference
from kernelgate.frameworks.layout import Layout, SuiteFiles
from kernelgate.model.results import ListedTest

WORD = re.compile(r"\w+")


class TestName(NamedTuple):
    """The parts of `file.py::Group::leaf[case]`, or of GoogleTest's `Prefix/Group.leaf/case`."""

    groups: tuple[str, ...] = ()
    leaf: str = ""
    case: str = ""


class Framework:
    """A suite type as seen without running it. The runner's adapter for the type does the running."""

    ids_hold_paths = False
    """An id names the test's file, so a marker in that file reaches no other file's tests."""
    languages: tuple[Language, ...] = ()
    """What its tests are defined in. Empty if each test is a file."""
    can_shard = True
    """A job can run some of the tests and leave the rest to other jobs."""
    can_list = True
    """Its tests can be listed without running them."""
    may_stop_early = False
    """After a failure, nothing shows whether the tests that have no result were ever started."""

    def layout(self, files: SuiteFiles) -> Layout:
        """Find the suite's test files and config files."""
        return Layout()

    def may_define_tests(self, path: str, *, in_suite: bool) -> bool:
        """Return whether changing this file may change which tests the suite lists."""
        return in_suite

    def parse_id(self, test_id: str) -> TestName:
        """Split an id into the parts by which a renamed test is recognised."""
        function, _, case = test_id.partition("[")
        group, _, last = function.split("  # ")[0].replace("::", ".").rpartition(".")
        leaf, _, value = last.partition("/")
        # Boost.Test's `suite/case` has no parameter; GoogleTest's always comes with a suite.
        in_suite = "." in function.partition("::")[2] or "/" in group
        if not group or not (in_suite or value.lstrip("_").isdigit()):
            leaf, value = last, ""
        return TestName(tuple(WORD.findall(group)), leaf.removeprefix("DISABLED_"), value + case)

    def is_whole_file(self, test: ListedTest) -> bool:
        """Return whether this entry stands for a file whose tests could not be listed."""
        return False

    def marker_ids(self, test_id: str, marker_path: str) -> Iterable[str]:
        """Return the ids by which a marker in `marker_path` may know this test."""
        return (test_id,)

    def group(self, test: ListedTest) -> str | None:
        """Return a key that is equal for tests that must run together and in order."""
        return test.id

    def binary_case(self, test: ListedTest) -> str:
        """Return a test's name inside its binary, which stays when the project's sharding moves it."""
        return ""

    def files_matching(self, globs: Sequence[str]) -> list[str] | None:
        """Return the only files whose tests can match these globs on ids, or None if any file's may."""
        return None

    def references(self, test: ListedTest) -> Iterable[Reference]:
        """Return the names that a test's definition may have."""
        return ()


@cache
def framework_for(suite_type: SuiteType) -> Framework:
    """Return the framework that is registered for a suite type."""
    framework: type[Framework] = pkgutil.resolve_name(f"{__package__}.{suite_type.framework}")
    return framework()
