import pytest

from kernelgate.disabled.markers.coverage import covers
from tests.core.disabled.markers.examples import markers

CASES = [
    ("t/a.cpp", "// XFAIL: *", ["t/a.cpp"], ["t/aa.cpp", "u/t/a.cpp"]),
    ("t/a/lit.local.cfg", "config.unsupported = True", ["t/a/b/c.cpp"], ["t/ab/c.cpp"]),
    (
        "t/test_a.py",
        "@pytest.mark.skip\ndef test_a(): f()",
        ["t/test_a.py::test_a", "t/test_a.py::test_a[x::y]"],
        ["t/test_a.py::test_ab", "t/test_b.py::test_a", "t/test_a.py::TestA::test_a"],
    ),
    (
        "t/test_a.py",
        "@pytest.mark.skip\nclass TestA: pass",
        ["t/test_a.py::TestA::test_a"],
        ["t/test_a.py::TestAB::test_a"],
    ),
    ("t/test_a.py", "pytestmark = pytest.mark.skip", ["t/test_a.py::test_a"], ["t/test_b.py::test_a"]),
    (
        "t/test_a.py",
        "@pytest.mark.parametrize('n', [pytest.param(8, marks=pytest.mark.skip)])\ndef test_a(n): f()",
        ["t/test_a.py::test_a[8]", "t/test_a.py::test_a[cpu-8]"],
        ["t/test_a.py::test_a[18]", "t/test_a.py::test_a"],
    ),
    (
        "t/test_a.py",
        "@pytest.fixture\ndef gpu():\n    pytest.skip()\ndef test_a(gpu):\n    f()\ndef test_b():\n    f()\n",
        ["t/test_a.py::test_a"],
        ["t/test_a.py::test_b"],
    ),
    (
        "t/a.cpp",
        "TEST_P(Fft, DISABLED_Big) {}",
        ["Fft.Big", "Fft.DISABLED_Big", "Sizes/Fft.Big/3", "Fft/0.Big", "unit::Fft.Big", "Fft.Big<int>"],
        ["Fft.Bigger", "Fft2.Big", "Fft/Other.Big", "unit", "Fft"],
    ),
    (
        "t/a.cpp",
        "struct A : T { void SetUp() override { GTEST_SKIP(); } };\nusing B = A;",
        ["A.One", "B.Two"],
        ["AB.One"],
    ),
    ("CMakeLists.txt", "set_property(TEST fft PROPERTY DISABLED 1)", ["fft", "fft::A.B"], ["fft2"]),
    ("CMakeLists.txt", "set_property(TEST ${NAME} PROPERTY DISABLED 1)", [], ["fft"]),
    (
        "CMakeLists.txt",
        "foreach(N IN ITEMS a b)\nset_property(TEST fft_${N} PROPERTY DISABLED 1)\nendforeach()",
        ["fft_a", "fft_b"],
        ["fft_c"],
    ),
    ("skiplist.txt", "test_a.py::test_a", ["t/test_a.py::test_a[1]"], ["t/test_a.py::test_ab"]),
    ("skiplist.txt", 'a.py::test_a[r"^f8.*"]@regexp', ["a.py::test_a[f8-1]"], ["a.py::test_a[i8-f8]"]),
    ("a.match", "{{OPT}}Fft.Big/*", ["Fft.Big/1"], ["Fft.Bigger/1"]),
]


@pytest.mark.parametrize(("path", "text", "covered", "others"), CASES)
def test_a_marker_covers_its_own_tests_and_no_others(path, text, covered, others):
    (marker,) = markers(path, text)
    assert [test for test in covered + others if covers(marker, test, None)] == covered


def test_a_namesake_in_another_source_file_is_not_covered():
    (marker,) = markers("t/a.cpp", "TEST(Fft, DISABLED_Big) {}")
    paths = ["t/a.cpp", "t/CMakeLists.txt", "t/b.cpp"]
    assert [covers(marker, "Fft.Big", path) for path in paths] == [True, True, False]
