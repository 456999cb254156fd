import pytest

from kernelgate.config.suite_types import SuiteType
from kernelgate.frameworks.base import framework_for
from kernelgate.frameworks.diff import Diff
from kernelgate.git.trees import FileChange
from kernelgate.model.results import ListedTest


@pytest.mark.parametrize(
    ("suite_type", "test_id", "parts"),
    [
        ("pytest", "t/test_a.py::TestSum::test_sum[a::b]", (("TestSum",), "test_sum", "a::b]")),
        ("lit", "t/sum.cpp", ((), "", "")),
        ("ctest", "Smoke/Sum.DISABLED_Large/3  # GetParam() = 8", (("Smoke", "Sum"), "Large", "3")),
        ("command", "t.test_a::test_sum", (("t", "test_a"), "test_sum", "")),
    ],
)
def test_an_id_is_split_as_its_own_tool_writes_it(suite_type, test_id, parts):
    assert framework_for(SuiteType(suite_type)).parse_id(test_id) == parts


@pytest.mark.parametrize("suite_type", SuiteType)
@pytest.mark.parametrize(("new_path", "deleted"), [(None, True), ("t/moved", False), ("t/a", False)])
def test_a_test_goes_with_its_file_but_not_with_a_move_or_another_edit(suite_type, new_path, deleted):
    diff = Diff([FileChange("t/a", new_path)], {"t/a": {"unrelated"}}, {})
    test = ListedTest(id="t/a::test_sum", path="t/a")
    framework = framework_for(suite_type)
    assert framework.is_deleted(test, diff, config_changed=False, other_cases_run=False) is deleted
