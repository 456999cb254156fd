"""Changes that stop tests from running. Each kind of loss is shown with real pytest, lit or CMake."""

import sys

import pytest

from kernelgate.engine.verdict.model import ChangeKind
from tests.support.in_process import in_process  # noqa: F401
from tests.support.judged import CONFIG, PYTEST_SUITE, changes, declared, judged, lit_config, passing
from tests.support.needs import need_program

LIT = {
    CONFIG: "suites: {lit: {type: lit, root: t}}\n",
    "t/lit.cfg.py": lit_config(),
    "t/a.test": "RUN: true\n",
    "t/conv/b.test": "RUN: true # b\n",
}
CTEST = "suites: {c: {type: ctest, root: ., configure: cmake -S . -B build, build_dir: build}}\n"
CMAKE = """\
cmake_minimum_required(VERSION 3.20)
project(sample NONE)
enable_testing()
set(TEST_FLOAT ON)
function(add_custom_test NAME)
  add_test(NAME ${NAME} COMMAND true)
  if(NOT TEST_FLOAT)
    set_tests_properties(${NAME} PROPERTIES DISABLED On)
  endif()
endfunction()
add_test(NAME plain COMMAND true)
add_test(NAME obsolete COMMAND true)
foreach(name pool softmax)
  add_test(NAME test_${name} COMMAND true)
endforeach()
if(TEST_FLOAT)
  add_test(NAME guarded COMMAND true)
endif()
add_custom_test(test_conv)
add_custom_test(test_rnn)
"""


def test_a_removed_cmake_variable_loses_the_tests_that_read_it(repo):
    need_program("cmake")
    after = CMAKE.replace("set(TEST_FLOAT ON)\n", "").replace("add_test(NAME obsolete COMMAND true)\n", "")
    before = {CONFIG: CTEST, "CMakeLists.txt": CMAKE, ".gitignore": "build\n"}
    after += "if(TEST_HALF)\n  add_test(NAME half COMMAND true)\nendif()\nadd_test(NAME more COMMAND true)\n"
    judgement = judged(repo, before, {"CMakeLists.txt": after.replace(" softmax", "")})
    assert judgement.gaps == ("The new test half in CMakeLists.txt ran on no device: no suite lists it.",)
    assert judgement.verdict == "fail"
    assert changes(judgement) == {
        "test_conv": "lost",
        "test_rnn": "lost",
        "guarded": "lost",
        "obsolete": "removed",
        "more": "added",
        "test_softmax": "removed",
    }


def test_a_lit_local_cfg_loses_its_folder(repo):
    judgement = judged(repo, LIT, {"t/conv/lit.local.cfg": "config.unsupported = True\n"})
    assert (judgement.verdict, changes(judgement)) == ("fail", {"t/conv/b.test": "lost"})


@pytest.mark.usefixtures("in_process")
def test_a_change_that_only_disables_and_deletes_passes_and_says_that_nothing_ran(repo):
    judgement = judged(repo, LIT, {"t/a.test": "UNSUPPORTED: true\nRUN: true\n", "t/conv/b.test": None})
    assert (judgement.verdict, judgement.nothing_to_run) == ("pass", True)
    assert changes(judgement) == {"t/a.test": "disabled", "t/conv/b.test": "removed"}


@pytest.mark.usefixtures("in_process")
def test_an_edited_or_new_test_that_is_unsupported_does_not_pass(repo):
    off = "UNSUPPORTED: true\nRUN: true\n"
    judgement = judged(repo, LIT | {"t/a.test": off}, {"t/a.test": off + "RUN: false\n"})
    assert (judgement.verdict, judgement.never_ran) == ("incomplete", ("t/a.test",))
    assert judged(repo, {}, {"t/new.test": "REQUIRES: aspect-fp64\nRUN: true\n"}).verdict == "incomplete"


@pytest.mark.parametrize(
    ("before", "after", "lost"),
    [
        ("{a: {@}, b: {type: lit, root: t/conv}}", "{b: {type: lit, root: t/conv}}", {("a", "default")}),
        ("{a: {@, variants: {x: {}, y: {}}}}", "{b: {@, variants: {x: {}}}}", {("a", "y")}),
        ("{a: {@}}", "{b: {@, devices: [cpu], variants: {x: {}}}}", set()),
        ("{a: {@}}", "{a: {@, variants: {default: {tests: ['*/a.test']}}}}", {("a", "default")}),
    ],
    ids=["suite dropped", "variant dropped in a rename", "all renamed", "filter narrowed"],
)
@pytest.mark.usefixtures("in_process")
def test_a_cell_that_leaves_the_config_is_lost_unless_a_new_one_runs_its_tests(repo, before, after, lost):
    before, after = (
        {CONFIG: "suites: " + text.replace("@", "type: lit, root: t")} for text in (before, after)
    )
    judgement = judged(repo, LIT | before, after)
    assert {(s.cell.suite, s.cell.variant) for s in judgement.changed(ChangeKind.LOST)} == lost
    assert judgement.verdict == ("fail" if lost else "pass")


def test_the_diff_tells_deleted_renamed_and_marked_tests_from_lost_ones(repo):
    cases = "import pytest\n@pytest.mark.parametrize('n', %s)\ndef test_n(n): pass\n"
    skipping = "import pytest, switch\ndef test_s():\n  if switch.OFF: pytest.skip('off')\n"
    never = "import pytest\ndef test_never(): pytest.skip('never')\n"
    before = {
        CONFIG: PYTEST_SUITE,
        "t/test_cases.py": cases % [1, 2, 3],
        "t/test_edit.py": passing("test_kept", "test_deleted", "test_marked", "test_prefixed"),
        "t/test_names.py": "class TestOld:\n  def test_c(self): pass\n" + passing("test_old", "test_split"),
        "t/test_moved.py": passing("test_m1", "test_m2"),
        "t/test_hidden.py": passing("test_h"),
        "t/test_never.py": never,
        "t/test_skips.py": skipping,
        "t/switch.py": "OFF = False\n",
    }
    marked = "import pytest\n@pytest.mark.skip(reason='#1')\n" + passing(
        "test_marked", "test_kept", "test_new"
    )
    after = {
        "t/test_cases.py": cases % [1, 3],
        "t/test_edit.py": marked + passing("_test_prefixed"),
        "t/test_names.py": (
            "class TestNew:\n  def test_c(self): pass\n"
            + passing("test_later", "_test_split")
            + "def test_part(): _test_split()\n"
        ),
        "t/test_moved.py": None,
        "t/test_there.py": before["t/test_moved.py"],
        "t/test_hidden.py": None,
        "t/hidden.py": before["t/test_hidden.py"],
        "t/test_never.py": never + "test_never.__test__ = False\n",
        "t/switch.py": "OFF = True\n",
    }
    assert changes(judged(repo, before, after)) == {
        "t/test_cases.py::test_n[2]": "removed",
        "t/test_edit.py::test_marked": "disabled",
        "t/test_edit.py::test_new": "renamed",
        "t/test_edit.py::test_prefixed": "lost",
        "t/test_names.py::TestNew::test_c": "renamed",
        "t/test_names.py::test_later": "renamed",
        "t/test_names.py::test_split": "removed",
        "t/test_names.py::test_part": "added",
        "t/test_there.py::test_m1": "renamed",
        "t/test_there.py::test_m2": "renamed",
        "t/test_hidden.py::test_h": "lost",
        "t/test_skips.py::test_s": "lost",
    }


def test_a_file_that_starts_or_stops_failing_to_import_loses_nothing(repo):
    good, bad = passing("test_a"), "import absent_module\n" + passing("test_a")
    suite = "suites: {unit: {type: pytest, root: t, variants: {v: {tests: ['*::test_a']}}}}"
    before = {CONFIG: suite, "t/test_1.py": bad, "t/test_2.py": good}
    judgement = judged(repo, before, {"t/test_1.py": good, "t/test_2.py": bad})
    assert (judgement.verdict, judgement.changed(ChangeKind.LOST)) == ("fail", [])
    assert [outcome.result.id for outcome in judgement.outcomes if outcome.blame] == ["t/test_2.py"]
    assert "t/test_1.py fails to import" in judgement.notes[0]


def test_a_projects_own_mark_disables_but_a_blanket_xfail_or_dropped_file_loses(repo):
    conftest = """
        import pytest
        collect_ignore = %s
        def pytest_collection_modifyitems(items):
            for item in items:
                if item.get_closest_marker("slow"): item.add_marker(pytest.mark.skip)
                if item.name in %s: item.add_marker(pytest.mark.xfail)
    """
    slow = "import pytest\n@pytest.mark.slow\n"
    before = {
        CONFIG: PYTEST_SUITE,
        "t/conftest.py": conftest % ([], []),
        "t/test_a.py": passing("test_slow", "test_lenient"),
        "t/test_b.py": passing("test_dropped"),
        "t/test_c.py": passing("test_needs"),
    }
    after = {
        "t/conftest.py": conftest % (["test_b.py"], ["test_lenient"]),
        "t/test_a.py": slow + before["t/test_a.py"],
        "t/test_b.py": slow + before["t/test_b.py"],
        "t/test_c.py": "import pytest\nlib = pytest.importorskip('absent')\n" + before["t/test_c.py"],
    }
    assert changes(judged(repo, before, after)) == {
        "t/test_a.py::test_slow": "disabled",
        "t/test_a.py::test_lenient": "lost",
        "t/test_b.py::test_dropped": "lost",
        "t/test_c.py::test_needs": "lost",
    }


@pytest.mark.usefixtures("in_process")
def test_naming_a_blocker_or_deleting_a_test_beside_a_skipped_one_passes(repo):
    off = "import pytest\n@pytest.mark.skip(reason='hangs')\n" + passing("test_off")
    before = {CONFIG: PYTEST_SUITE, "t/test_a.py": off, "t/test_b.py": off + passing("test_gone")}
    judgement = judged(repo, before, {"t/test_a.py": off.replace("hangs", "hangs, #12"), "t/test_b.py": off})
    assert (judgement.verdict, judgement.nothing_to_run) == ("pass", True)


def test_a_guard_that_no_device_passes_loses_its_test(repo):
    config = {CONFIG: "suites: {lit: {type: lit, root: t, devices: [cpu, gpu]}}\n"}
    names = {"gpu": "REQUIRES: gpu", "typo": "REQUIRES: gup", "bug": "UNSUPPORTED: cpu, gpu"}
    before = {f"t/{name}.test": "RUN: true\n" for name in names}
    after = {f"t/{name}.test": f"{line}\nRUN: true\n" for name, line in names.items()}
    after |= {"t/a.test": "RUN: true # edited\n", "t/new.test": "REQUIRES: fp46\nRUN: false\n"}
    judgement = judged(repo, LIT | config | before, after, [declared("cpu"), declared("gpu")])
    assert changes(judgement) == {
        "t/gpu.test": "disabled",
        "t/typo.test": "lost",
        "t/bug.test": "disabled",
        "t/new.test": "added",
    }
    (gap,) = judgement.gaps
    assert gap.startswith("The new test t/new.test ran on no device")
    assert "fp46" in gap


def test_a_suite_whose_config_hides_every_test_fails(repo):
    hidden = judged(repo, LIT, {"t/lit.cfg.py": lit_config("config.suffixes = ['.cpp']\n")})
    assert (hidden.verdict, set(changes(hidden).values())) == ("fail", {"lost"})


@pytest.mark.usefixtures("in_process")
def test_a_suite_whose_tests_are_all_deleted_passes(repo):
    deleted = judged(repo, LIT, {"t/a.test": None, "t/conv/b.test": None})
    assert (deleted.verdict, set(changes(deleted).values())) == ("pass", {"removed"})


def test_a_command_suites_tests_are_marked_and_moved_as_their_own_tools_are(repo):
    run = f"{sys.executable} -B -m pytest -p no:cacheprovider t --junitxml r.xml"
    before = {
        CONFIG: f"suites: {{c: {{type: command, root: t, run: {run}, report: r.xml}}}}",
        "t/test_a.py": passing("test_one"),
        "t/test_b.py": passing("test_one", "test_two"),
        "t/test_c.py": passing("test_three"),
    }
    after = {
        "t/test_a.py": "import pytest\n@pytest.mark.skip\n" + passing("test_one"),
        "t/test_b.py": None,
        "t/test_moved.py": before["t/test_b.py"],
        "t/test_c.py": None,
        "t/hidden.py": before["t/test_c.py"],
    }
    assert changes(judged(repo, before, after)) == {
        "t.test_a::test_one": "disabled",
        "t.test_moved::test_one": "renamed",
        "t.test_moved::test_two": "renamed",
        "t.test_c::test_three": "lost",
    }
