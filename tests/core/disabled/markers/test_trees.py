import pytest

from kernelgate import limits
from kernelgate.disabled.markers.changes import marker_changes
from kernelgate.disabled.markers.scan import scan
from kernelgate.git.trees import Tree
from tests.core.disabled.markers.examples import SETTINGS
from tests.support.repos import Repo

BODY = "".join(f"// RUN: step {n}\n" for n in range(20))
SKIP = "@pytest.mark.skip(reason='hangs')\n"
A, B = "def test_a():\n    f()\n", "def test_b():\n    g()\n"


def test_files_that_cannot_be_read_are_named_and_the_rest_are_scanned(tmp_path):
    repo = Repo(tmp_path)
    repo.commit(
        {
            "test_broken.py": f"{SKIP}def test_a(:\n",
            "test_huge.py": b"#" * (limits.SOURCE_BYTES + 1),
            "test_latin.py": f"# caf\xe9\n{SKIP}{A}".encode("latin-1"),
            "test_wide.py": f"{SKIP}{A}".encode("utf-16"),
        }
    )
    found = scan(repo.tree(), SETTINGS)
    assert [marker.path for marker in found.markers] == ["test_latin.py"]
    assert [(file.path, file.reason.partition(":")[0]) for file in found.left_out] == [
        ("test_broken.py", "not valid Python at line 2"),
        ("test_huge.py", "larger than 8 MiB, or not fetched"),
        ("test_wide.py", "saved as UTF-16; save it as UTF-8"),
    ]


def test_after_a_push_only_the_changed_file_is_read_again(tmp_path):
    repo = Repo(tmp_path)
    repo.commit({"a.cpp": "// XFAIL: a\n", "b.cpp": "// XFAIL: b\n"})
    first = repo.tree()
    before = scan(first, SETTINGS).markers
    after = scan(Tree(first.repository, repo.commit({"b.cpp": "// XFAIL: c\n"})), SETTINGS).markers
    assert after[0] is before[0]
    assert [marker.condition for marker in after] == ["a", "c"]
    assert scan(first, SETTINGS, ["b.cpp", "absent.cpp"]).markers == before[1:]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        pytest.param(
            {"a.cpp": f"// Hangs\n// XFAIL: a&&b\n{BODY}"},
            {"a.cpp": None, "b.cpp": f"{BODY}// Crashes\n// XFAIL: a && b\n// XFAIL-TRACKER: #1\n"},
            [],
            id="renamed, moved, reworded and given a blocker",
        ),
        pytest.param(
            {"a.cpp": "// XFAIL: a\n// UNSUPPORTED: debug-1,debug4\n"},
            {"a.cpp": "// XFAIL: a || b\n"},
            ["removed a.cpp a", "removed a.cpp debug-1,debug4", "added a.cpp a || b"],
            id="conditions",
        ),
        pytest.param(
            {"test_a.py": f"{SKIP}{A}{B}"},
            {"test_a.py": f"{A}{SKIP}{B}"},
            ["removed test_a ", "added test_b "],
            id="put on another test",
        ),
        pytest.param({"test_a.py": f"{SKIP}{A}"}, {"test_a.py": f"{SKIP}{B}"}, [], id="test renamed"),
        pytest.param(
            {"test_a.py": f"{SKIP}{A}{B}", "test_b.py": B},
            {"test_a.py": B, "test_b.py": f"{B}{SKIP}{A}"},
            [],
            id="test moved to another file",
        ),
        pytest.param({"test_a.py": f"{SKIP}{A}"}, {"test_a.py": f"{SKIP}{A}("}, [], id="no longer parses"),
        pytest.param({"test_a.py": f"{SKIP}{A}("}, {"test_a.py": f"{SKIP}{A}"}, [], id="parses again"),
        pytest.param(
            {"test.cpp": "// RUN: x\nvoid f() {\n  int q = g();\n  assert(q);\n}\n"},
            {"test.cpp": "// RUN: x\nvoid f() {\n  // int q = g();\n  // assert(q);\n}\n"},
            ["added test.cpp "],
            id="assertion commented out",
        ),
        pytest.param(
            {"test.cpp": "void f() {\n  // assert(q);\n}\n"},
            {"test.cpp": "void f() {\n  // assert(q); // #12\n}\n"},
            [],
            id="assertion given a blocker",
        ),
    ],
)
def test_only_real_changes_are_reported(tmp_path, before, after, expected):
    repo = Repo(tmp_path)
    repo.commit(before)
    repo.commit(after)
    changes = marker_changes(repo.change(), SETTINGS)
    assert [f"{c.change} {c.marker.test} {c.marker.condition}" for c in changes] == expected
