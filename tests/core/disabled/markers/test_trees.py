import pytest
import yaml

from kernelgate import limits
from kernelgate.disabled.markers.changes import marker_changes
from kernelgate.disabled.markers.scan import ScanSettings, scan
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
            {"skips.txt": "fft\ntest_a\n", "a.py": "SKIPS = ['test_b', 'test_c']\n"},
            {"skips.txt": "fft\ntest_d\n", "a.py": "SKIPS = ['test_e', 'test_b']\n"},
            ["removed test_c ", "added test_e ", "removed test_a ", "added test_d "],
            id="lists, one of them only partly understood",
        ),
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


def test_what_only_looks_harmless_is_a_disable_when_a_change_adds_it_to_an_old_test(tmp_path):
    checks = "void f() {{\n  {}assert(sum() == 1);\n  assert(sum() == one);\n}}\n".format
    bare = f"// UNSUPPORTED: gcc-6\n{BODY}"
    repo = Repo(tmp_path)
    repo.commit({"bare.cpp": BODY, "lacks.cpp": BODY, "CMakeLists.txt": "", "test.cpp": checks("")})
    repo.commit(
        {
            "bare.cpp": bare,
            "lacks.cpp": f"// Needs threads\n{bare}",
            "new.cpp": bare,
            "CMakeLists.txt": "if(UNIX)\n  set_property(TEST a PROPERTY DISABLED 1)\nendif()\n",
            "test.cpp": checks("// "),
        }
    )
    assert [marker.kind for marker in scan(repo.tree(), SETTINGS).markers] == ["guard"] * 4 + ["intended"]
    assert {each.marker.path: each.marker.kind for each in marker_changes(repo.change(), SETTINGS)} == {
        **dict.fromkeys(["bare.cpp", "CMakeLists.txt", "test.cpp"], "disabled"),
        **dict.fromkeys(["lacks.cpp", "new.cpp"], "guard"),
    }


def test_marks_are_followed_into_the_file_that_they_are_imported_from(tmp_path):
    repo = Repo(tmp_path)
    uses = f"@skipIf(*on_clang)\n{A}@marks.wobbles\n@big\n{B}"
    repo.commit(
        {
            "t/marks.py": "on_clang: tuple[bool, str] = (CC == 'clang', 'known to fail')\n"
            "# #1\nwobbles = mark.xfail()\n",
            "t/lib/__init__.py": "big = pytest.mark.skipif(small, reason='needs 8 GB')\n",
            "other/marks.py": "on_clang = (True, 'another file')\n",
            "t/test_a.py": f"from marks import on_clang\nfrom . import marks\nfrom lib import big\n{uses}",
        }
    )
    assert [(m.kind, m.test, m.condition, m.blockers) for m in scan(repo.tree(), SETTINGS).markers] == [
        ("disabled", "test_a", "CC == 'clang'", ()),
        ("disabled", "test_b", "", ("acme/gpu#1",)),
        ("guard", "test_b", "small", ()),
    ]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("skips/[gpu].txt", "fft\nscan\n"),
        ("xfail.json", '{"gpu": ["fft", "scan"]}'),
        ("known_failures.toml", '[gpu]\nnames = [\n  "fft",\n  "scan",\n]\n'),
        ("skip_list.py", "NAMES = ['fft', 'scan']\n"),
    ],
)
def test_a_list_that_is_not_understood_is_named_with_the_config_that_teaches_it(tmp_path, path, text):
    repo = Repo(tmp_path)
    repo.commit({path: text, "names.txt": "fft\n"})
    found = scan(repo.tree(), SETTINGS)
    assert (found.markers, [file.path for file in found.left_out]) == ((), [path])
    lists = yaml.safe_load(found.left_out[0].reason.split("`")[1])["disabled"]["lists"]
    taught = scan(repo.tree(), ScanSettings(lists=tuple(lists)))
    assert ([marker.test for marker in taught.markers], taught.left_out) == (["fft", "scan"], ())
