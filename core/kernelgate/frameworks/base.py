"""The questions that kernelgate asks of a suite type, with the answers that most types give."""

import pkgutil
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from kernelgate.config.suite_types import SuiteType
from kernelgate.frameworks.diff import WORD, Diff
from kernelgate.frameworks.layout import Layout, SuiteFiles
from kernelgate.model.results import ListedTest


class TestName(NamedTuple):
    """The parts of `file.py::Group::leaf[case]`, or of GoogleTest's `Prefix/Group.leaf/case`."""

    groups: tuple[str, ...] = ()
    leaf: str = ""
    case: str = ""


class Framework:
    """A suite type as seen without running it. The runner's adapter for the type does the running."""

    ids_hold_paths = False
    """An id names the test's file, so a marker in that file reaches no other file's tests."""
    tests_are_files = False
    """The list of changed files alone says whether a test was deleted."""
    can_shard = True
    """A job can run some of the tests and leave the rest to other jobs."""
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
        leaf, _, value = last.partition("/") if group else (last, "", "")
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

    def files_matching(self, globs: Sequence[str]) -> list[str] | None:
        """Return the only files whose tests can match these globs on ids, or None if any file's may."""
        return None

    def may_regroup(self, test: ListedTest, diff: Diff, *, config_changed: bool) -> bool:
        """Return whether a namesake in another group may be this test, though the diff did not delete it."""
        return False

    def is_deleted(
        self, test: ListedTest, diff: Diff, *, config_changed: bool, other_cases_run: bool
    ) -> bool:
        """Return whether the diff deletes a test that the merge base lists and the head does not."""
        path, name = test.path or "", self.parse_id(test.id)
        if diff.head_path(path) is None:
            return True
        leaf, case = set(WORD.findall(name.leaf)), set(WORD.findall(name.case))
        if path in diff.files_losing(leaf) or not diff.gone_from(path).isdisjoint(name.groups):
            return True
        if name.case and other_cases_run:
            # Cases such as `shape2` are numbered, not named. Unchanged config cannot be what dropped them.
            if diff.removes_any(case) or not config_changed:
                return True
        elif not case.isdisjoint(diff.gone_from(path)):
            return True
        return self.is_deleted_elsewhere(name, path, diff, config_changed=config_changed)

    def is_deleted_elsewhere(self, name: TestName, path: str, diff: Diff, *, config_changed: bool) -> bool:
        """Return whether the diff deletes a test whose name is not written out in its own file, `path`."""
        return False


@cache
def framework_for(suite_type: SuiteType) -> Framework:
    """Return the framework that is registered for a suite type."""
    framework: type[Framework] = pkgutil.resolve_name(f"{__package__}.{suite_type.framework}")
    return framework()
