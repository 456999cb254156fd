import pytest

from kernelgate.config.suite_types import SuiteType
from kernelgate.frameworks.base import framework_for


@pytest.mark.parametrize(
    ("suite_type", "test_id", "parts"),
    [
        ("pytest", "t/test_a.py::TestSum::test_sum[a::b]", (("TestSum",), "test_sum", "a::b]")),
        ("lit", "t/sum.cpp", ((), "", "")),
        ("ctest", "Smoke/Sum.DISABLED_Large/3  # GetParam() = 8", (("Smoke", "Sum"), "Large", "3")),
        ("ctest", "bin::sums/large", (("bin",), "sums/large", "")),
        ("command", "t.test_a::test_sum", (("t", "test_a"), "test_sum", "")),
    ],
)
def test_an_id_is_split_as_its_own_tool_writes_it(suite_type, test_id, parts):
    assert framework_for(SuiteType(suite_type)).parse_id(test_id) == parts
