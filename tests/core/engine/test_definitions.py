"""What becomes of a test that stops running: real commits are planned, and judged with given listings."""

import pytest

from kernelgate.config.loading import parse_config
from kernelgate.disabled.markers.conditions import evaluate
from kernelgate.disabled.markers.settings import ScanSettings
from kernelgate.engine.plan.planning import plan_change
from kernelgate.engine.verdict.judging import judge
from kernelgate.model.jobs import JobState, TestJob
from kernelgate.model.results import ListedTest, Result, Status, TestReport

CTEST, COMMAND = "ctest, build_dir: b", "command, run: x, report: r"


def judged(repo, suite, before, edits, base, head):
    """An edit is a text, None or (old, new). `head` maps ids to the reason for a skip, or to None."""
    repo.commit(before)
    repo.commit(
        {p: before[p].replace(*edit) if isinstance(edit, tuple) else edit for p, edit in edits.items()}
    )
    config = parse_config(f"suites: {{s: {{root: t, type: {suite}}}}}".encode())
    plan = plan_change(repo.change(), config, config.suites, ScanSettings(), everything=True)
    head = {"other": None, **head}

    def listed(ids):
        return [ListedTest(id=i, path=i.partition("::")[0] if ".py::" in i else None) for i in ids]

    results = [
        Result(id=i, status=Status.SKIPPED if why else Status.PASSED, message=why or "")
        for i, why in head.items()
    ]
    report = TestReport(
        planned=listed(head), results=results, compared=True, base_planned=listed(["other", *base])
    )
    (job,) = plan.jobs
    return judge(
        plan, [TestJob(spec=job.spec, rule=job.device, commit="c", state=JobState.DONE, report=report)]
    )


def kinds(judgement):
    return {changed.id.rpartition(".py::")[2]: changed.kind for changed in judgement.changes}


def test_python_cases_and_inherited_tests_are_removed_only_with_their_definitions(repo):
    before = {
        "t/shared.py": "SIZES = [1, 2, 3]\nclass Base:\n def test_a(s): a()\n def test_b(s): b()\n",
        "t/test_users.py": """
            from shared import SIZES, Base
            class TestUser(Base): pass
            @mark.parametrize("n", SIZES)
            def test_size(n): size()
        """,
        "t/test_own.py": """
            WIDE = True
            @mark.parametrize("t", ["f32"] + (["f64"] if WIDE else []))
            def test_type(t): typed()
            class TestGone(Base): pass
            class TestHidden(Other, Base): pass
            def test_typo(): typo()
            def test_outer(): outer()
            def test_inner(): inner()
        """,
    }
    edits = {
        "t/shared.py": "SIZES = [1, 2]\nclass Base:\n def test_a(s): a()\n",
        "t/test_own.py": """
            WIDE = False
            @mark.parametrize("t", ["f32"] + (["f64"] if WIDE else []))
            def test_type(t): typed()
            def tset_typo(): typo()
            def test_outer():
                outer()
                def test_inner(): inner()
        """,
    }
    users = {
        "TestUser::test_a": "lost",
        "TestUser::test_b": "removed",
        "test_size[2]": "lost",
        "test_size[3]": "removed",
    }
    own = {"test_type[f64]": "lost", "TestGone::test_a": "removed", "test_typo": "lost", "test_inner": "lost"}
    base = [*(f"t/test_users.py::{name}" for name in users), *(f"t/test_own.py::{name}" for name in own)]
    assert kinds(judged(repo, "pytest", before, edits, base, {})) == users | own


def test_cpp_cases_are_removed_with_their_macro_instantiation_or_parameter(repo):
    before = {
        "t/a.cpp": """
            TEST(Pool, Basic) { a(); }
            TEST(Conv, Basic) { b(); }
            TEST_CASE("adds up", "[sum]") { c(); }
            SCENARIO("a queue") { d(); }
            using Types = testing::Types<int, float>;
            TYPED_TEST_SUITE(Typed, Types);
            TEMPLATE_TEST_CASE("fills", "[t]", int, float) { e(); }
            BOOST_AUTO_TEST_SUITE(sums)
            BOOST_AUTO_TEST_CASE(large) { f(); }
            BOOST_AUTO_TEST_CASE(small) { g(); }
            BOOST_AUTO_TEST_SUITE_END()
            INSTANTIATE_TEST_SUITE_P(Smoke, Pool, Values(1));
            INSTANTIATE_TEST_SUITE_P(Smoke, Conv, Values(1));
        """,
        "t/moved.cpp": "TEST(Scan, Long) { h(); }\n",
    }
    gone = ("Pool", "adds up", "a queue", "large")
    after = "".join(
        line for line in before["t/a.cpp"].splitlines(True) if not any(word in line for word in gone)
    )
    edits = {"t/a.cpp": after.replace(", float", "") + "TEST(Scan, Long) { i(); }\n", "t/moved.cpp": None}
    removed = ["Pool.Basic", "adds up", "Scenario: a queue", "Typed/1.Runs", "fills - float", "sums/large"]
    expected = dict.fromkeys([*removed, "Smoke/Pool.Runs/0"], "removed")
    expected |= dict.fromkeys(["Conv.Basic", "sums/small", "Smoke/Conv.Runs/0", "Scan.Long"], "lost")
    expected = {f"bin::{name}": kind for name, kind in expected.items()}
    assert kinds(judged(repo, CTEST, before, edits, expected, {})) == expected


CMAKE = {
    "t/CMakeLists.txt": """
        function(gpu_test)
          cmake_parse_arguments(ARG "" "NAME" "" ${ARGN})
          add_test(NAME gpu.${ARG_NAME} COMMAND x)
        endfunction()
        set(OPS conv conv_big)
        foreach(op IN LISTS OPS)
          gpu_test(NAME ${op})
        endforeach()
        file(GLOB sources unit/*.c)
        foreach(source ${sources})
          get_filename_component(name ${source} NAME_WE)
          add_test(unit_${name} x)
        endforeach()
        add_subdirectory(sub)
    """,
    "t/sub/CMakeLists.txt": "add_test(NAME deep COMMAND x)\n",
    "t/unit/fill.c": "int fill;\n",
}


@pytest.mark.parametrize(
    ("edits", "removed"),
    [
        (
            {"t/CMakeLists.txt": ("conv conv_big", "conv_big"), "t/unit/fill.c": None},
            {"gpu.conv", "unit_fill"},
        ),
        ({"t/CMakeLists.txt": ("set(OPS", "set(OSP"), "t/sub/CMakeLists.txt": None}, {"deep"}),
        ({"t/CMakeLists.txt": ("*.c", "*.cc")}, set()),
        ({"t/CMakeLists.txt": ("add_subdirectory(sub)", "")}, set()),
    ],
)
def test_a_ctest_test_is_removed_only_with_the_word_or_file_that_named_it(repo, edits, removed):
    base = ["gpu.conv", "gpu.conv_big", "unit_fill", "deep"]
    expected = {name: "removed" if name in removed else "lost" for name in base}
    assert kinds(judged(repo, CTEST, CMAKE, edits, base, {})) == expected


def test_a_scripts_check_is_removed_once_no_test_file_names_it(repo):
    before = {"t/run.sh": "sum() { :; }\nscan() { :; }\nfor t in sum scan; do $t; done\n"}
    edits = {"t/run.sh": "scan() { :; }\nfor t in; do $t; done\n"}
    found = kinds(judged(repo, COMMAND, before, edits, ["k::sum", "k::scan"], {}))
    assert found == {"k::sum": "removed", "k::scan": "lost"}


@pytest.mark.parametrize(
    ("suite", "test"), [("pytest", "t/test_a.py::test_a"), (COMMAND, "t.test_a::test_a")]
)
def test_only_a_new_second_definition_shadows_a_test(repo, suite, test):
    once = "def test_a(): pass\n"
    arms = f"if X:\n {once}else:\n {once}"
    for before, after, verdict in (
        (once, once * 2, "fail"),
        (once * 2, once * 2 + "X = 1\n", "pass"),
        (once, arms, "pass"),
    ):
        judgement = judged(repo, suite, {"t/test_a.py": before}, {"t/test_a.py": after}, [test], {test: None})
        assert judgement.verdict == verdict


@pytest.mark.parametrize(
    ("mark", "said", "kind"),
    [
        ("mark.skipif(ROCM, reason='hangs, #1')", "hangs, #1", "disabled"),
        ("mark.skipif(ROCM, reason='hangs, #1')", "no convolutions", "lost"),
        ("mark.skipif(not FP64, reason='needs fp64')", "needs fp64", "lost"),
        ("skip_on_windows", "no convolutions", "lost"),
    ],
)
def test_a_python_mark_disables_a_test_only_if_it_is_the_cause_and_no_guard(repo, mark, said, kind):
    test, text = "t/test_a.py::test_a", "def test_a(): pass\n"
    judgement = judged(
        repo, "pytest", {"t/test_a.py": text}, {"t/test_a.py": f"@{mark}\n{text}"}, [test], {test: said}
    )
    assert kinds(judgement) == {"test_a": kind}


@pytest.mark.parametrize(("condition", "kind"), [("UNIX", "disabled"), ("GFX90A", "lost"), ("APPLE", "lost")])
def test_a_cmake_marker_needs_a_condition_that_is_known_to_hold(repo, condition, kind):
    text = "add_test(NAME conv COMMAND x)\n"
    marker = f"if({condition})\nset_tests_properties(conv PROPERTIES DISABLED ON)\nendif()\n"
    files = {"t/CMakeLists.txt": text}, {"t/CMakeLists.txt": text + marker}
    assert kinds(judged(repo, CTEST, *files, ["conv"], {"conv": "DISABLED"})) == {"conv": kind}


@pytest.mark.parametrize(
    ("condition", "value"),
    [
        ("sys.platform != 'win32'", True),
        ("(WIN32 OR APPLE) AND NOT CUDA", False),
        ("!defined(_WIN32) && gpu", True),
        ("windows, level_zero", None),
    ],
)
def test_a_condition_is_evaluated_as_far_as_the_system_and_features_go(condition, value):
    assert evaluate(condition, {"gpu"}) is value


def test_a_new_test_must_run_in_one_of_its_cases_and_a_new_file_must_be_listed(repo):
    edits = {
        "t/test_a.py": "def test_a(n): pass\ndef test_b(): pass\n",
        "t/sum_tests.py": "def test_c(): pass\n",
    }
    head = {"test_a[1]": None, "test_a[2]": "odd only", "test_b": "cannot open /tmp/x81/libcu.so"}
    judgement = judged(
        repo, "pytest", {"t/x": ""}, edits, [], {f"t/test_a.py::{i}": why for i, why in head.items()}
    )
    assert judgement.gaps == ("The new test t/test_a.py::test_b ran on no device: cannot open libcu.so.",)
    assert judgement.notes == (
        "The new file t/sum_tests.py looks like a test, but no suite lists a test from it.",
    )


def test_a_new_test_that_is_never_collected_is_a_gap(repo):
    old, test = "def test_a(): pass\n", "t/test_a.py::test_a"
    new = "class Sums:\n def test_b(self): pass\ndef test_c(device): pass\n"
    head = {test: None, "t/test_a.py::test_c_cpu": None}
    judgement = judged(repo, "pytest", {"t/test_a.py": old}, {"t/test_a.py": old + new}, [test], head)
    assert judgement.gaps == (
        "The new test Sums::test_b in t/test_a.py ran on no device: no suite lists it.",
    )


def test_a_case_goes_with_the_data_file_that_it_is_named_after(repo):
    base = ["t/test_a.py::test_a[sum.cl]", "t/test_a.py::test_a[scan.cl]"]
    judgement = judged(
        repo, "pytest", {"t/k/sum.cl": "a", "t/k/scan.cl": "b"}, {"t/k/sum.cl": None}, base, {}
    )
    assert kinds(judgement) == {"test_a[sum.cl]": "removed", "test_a[scan.cl]": "lost"}


@pytest.mark.parametrize(
    ("head", "kind"), [(["test_a[f32]", "test_a[f16]"], "lost"), (["test_a[32]", "test_a[64]"], "renamed")]
)
def test_a_case_is_relabelled_only_along_with_all_the_others(repo, head, kind):
    before = {"t/test_a.py": "@mark.parametrize('t', supported())\ndef test_a(t): pass\n"}
    base = ["t/test_a.py::test_a[f32]", "t/test_a.py::test_a[f64]"]
    edits = {"t/test_a.py": ("supported()", "supported(), ids=label")}
    found = kinds(judged(repo, "pytest", before, edits, base, {f"t/test_a.py::{i}": None for i in head}))
    assert set(found.values()) - {"added"} == {kind}


@pytest.mark.parametrize(("entry", "verdict"), [("shard1", "pass"), ("other_device", "fail")])
def test_a_case_may_move_between_the_shards_of_its_binary(repo, entry, verdict):
    files = {"t/a.cpp": "TEST(Add, A) {}"}, {"t/a.cpp": "TEST(Add, A) {} // Edited."}
    head = dict.fromkeys([f"{entry}::Add.A", "shard1::Add.B"])
    assert judged(repo, CTEST, *files, ["shard0::Add.A", "shard1::Add.B"], head).verdict == verdict
