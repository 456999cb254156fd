from contextlib import aclosing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernelgate.config.models import Variant
from kernelgate_runner.adapters.base import SuiteError
from kernelgate_runner.adapters.ctest.listing import CTest
from kernelgate_runner.adapters.ctest.ordering import in_order
from tests.support.needs import need_program
from tests.support.suites import listing, make_adapter, run, statuses

HEADER = "cmake_minimum_required(VERSION 3.21)\nproject(sample NONE)\nenable_testing()\n"
STEPS = {"configure": "cmake -S . -B build", "build_dir": "build"}


def ctest(folder, script, files=None, **options):
    need_program("ctest")
    return make_adapter(
        folder, {"CMakeLists.txt": HEADER + script, **(files or {})}, type="ctest", **STEPS | options
    )


def shell_test(name, script, properties="LABELS plain"):
    added = f'add_test(NAME "{name}" COMMAND sh -c [[{script}]])'
    return f'{added}\nset_tests_properties("{name}" PROPERTIES {properties})\n'


async def test_each_of_ctests_outcomes_has_its_status(tmp_path):
    cases = [
        ("z; (a+b) *]]", "true", "LABELS plain", "passed"),
        ("fails", "echo noise; echo error: 3 is not 4; false", "LABELS plain", "failed"),
        ("disabled", "true", "DISABLED On", "disabled"),
        ("will_fail", "false", "WILL_FAIL On", "expected_failure"),
        ("will_fail_passes", "true", "WILL_FAIL On", "unexpected_pass"),
        ("will_fail_crashes", "kill -SEGV $$", "WILL_FAIL On", "crashed"),
        ("crashes", "kill -SEGV $$", "LABELS plain", "crashed"),
        ("hangs", "exec sleep 600", "TIMEOUT 0.1", "timed_out"),
        ("hangs_later", "echo go; exec sleep 600", 'TIMEOUT_AFTER_MATCH "0.1;go"', "timed_out"),
        ("skips", "echo no fp16; exit 77", "SKIP_RETURN_CODE 77", "skipped"),
        ("says_bad", "echo BAD", 'FAIL_REGULAR_EXPRESSION "never;B.D"', "failed"),
        ("lacks_file", "true", "REQUIRED_FILES absent", "not_run"),
        ("env", 'test "$A|$B|$V|$CHOSEN_DEVICE" = "1;2|x y|4|test"', r'ENVIRONMENT "A=1\;2;B=x y"', "passed"),
        ("folder", "test -e CMakeLists.txt", "WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}", "passed"),
    ]
    script = (
        "".join(shell_test(*case[:3]) for case in cases) + "add_test(NAME missing COMMAND /absent/program)"
    )
    adapter = ctest(tmp_path, script, variant=Variant(env={"V": "4"}), build="touch built")
    listed = await listing(adapter)
    assert not (tmp_path / "repo/built").exists()
    assert (listed["fails"].path, listed["fails"].line) == ("CMakeLists.txt", 6)
    assert (listed["disabled"].off, listed["will_fail"].off) == ("disabled", "expected_failure")
    expected = {"missing": "not_run", **{name: status for name, _, _, status in reversed(cases)}}
    results = await run(adapter, *expected)
    assert list(statuses(results).items()) == list(expected.items())
    assert results["fails"].message == "error: 3 is not 4"
    assert results["skips"].message == "no fp16"


async def test_nothing_starts_after_a_crash_until_the_caller_resumes(tmp_path):
    script = shell_test("a", "kill -ABRT $$") + shell_test("b", "touch ran; test -e resumed")
    adapter = ctest(tmp_path, script)
    async with aclosing(adapter.run(await adapter.list_tests())) as results:
        assert (await anext(results)).status == "crashed"
        assert not (tmp_path / "repo/build/ran").exists()
        (tmp_path / "repo/build/resumed").touch()
        assert (await anext(results)).status == "passed"


async def test_fixtures_run_once_around_their_tests_even_past_a_failure_and_a_filter(tmp_path):
    script = "".join(
        [
            shell_test("down", "echo down >> trail", "FIXTURES_CLEANUP good"),
            shell_test("use_1", "echo 1 >> trail; false", "FIXTURES_REQUIRED good"),
            shell_test("use_2", "echo 2 >> trail", "FIXTURES_REQUIRED good"),
            shell_test("up", "echo up >> trail", "FIXTURES_SETUP good"),
            shell_test("bad_up", "false", "FIXTURES_SETUP bad"),
            shell_test("use_bad", "echo never >> trail", "FIXTURES_REQUIRED bad"),
            shell_test("bad_down", "false", "FIXTURES_CLEANUP messy"),
            shell_test("use_messy", "true", "FIXTURES_REQUIRED messy"),
            shell_test("filtered", "true"),
        ]
    )
    adapter = ctest(tmp_path, script, args=["-R", "^use_"])
    assert "filtered" not in await listing(adapter)
    results = await run(adapter, "use_1", "use_2", "use_bad")
    assert statuses(results) == {"use_1": "failed", "use_2": "passed", "use_bad": "failed"}
    assert "bad_up" in results["use_bad"].message
    assert (tmp_path / "repo/build/trail").read_text().split() == ["up", "1", "2", "down"]
    with pytest.raises(SuiteError, match="cleanup bad_down"):
        await run(adapter, "use_messy")


async def test_many_long_names_run_and_a_name_used_in_two_folders_takes_the_worse_result(tmp_path):
    many = f"foreach(n RANGE 99)\nadd_test(NAME {'x' * 2000}${{n}} COMMAND true)\nendforeach()\n"
    script = many + shell_test("twin", "true") + "add_subdirectory(sub)"
    results = statuses(
        await run(ctest(tmp_path, script, {"sub/CMakeLists.txt": shell_test("twin", "false")}))
    )
    assert results.pop("twin") == "failed"
    assert list(results.values()) == ["passed"] * 100


@pytest.mark.parametrize(
    ("script", "options", "said"),
    [
        ("", {}, "finds no test"),
        (shell_test("a", "true"), {"args": ["-R", "nothing"]}, "finds no test"),
        (shell_test("a", "true"), {"build_dir": "elsewhere"}, "finds no test in elsewhere"),
        ("no_such_command()", {}, "CMake Error at CMakeLists.txt:4.*Unknown CMake command"),
    ],
)
async def test_a_project_without_tests_is_an_error_with_its_cause(tmp_path, script, options, said):
    with pytest.raises(SuiteError, match=said):
        await ctest(tmp_path, script, **options).list_tests()


COMPILED = """
# Trying the compilers out, and make's checks of the build files, would take as long as the build.
set(CMAKE_C_COMPILER_FORCED On)
set(CMAKE_CXX_COMPILER_FORCED On)
set(CMAKE_SUPPRESS_REGENERATION On)
set(CMAKE_RULE_MESSAGES Off)
enable_language(C CXX)
include(GoogleTest)
add_library(base STATIC base.c)
add_library(math STATIC math.c)
target_link_libraries(math base)
add_executable(cases cases.cpp)
target_link_libraries(cases math gtest pthread)
gtest_discover_tests(cases TEST_PREFIX found.)
gtest_add_tests(TARGET cases TEST_PREFIX scanned.)
add_test(NAME whole COMMAND cases)
add_test(NAME part COMMAND cases --gtest_filter=*Passes*)
add_test(NAME nothing COMMAND cases --gtest_filter=Typo*)
add_test(NAME brief COMMAND cases --gtest_filter=*Passes:*Skips --gtest_brief=1)
add_test(NAME quiet COMMAND cases --gtest_filter=*Passes:*Skips quiet)
add_test(NAME early COMMAND cases --gtest_filter=Math.Passes early)
add_executable(tool tool.c)
add_test(NAME direct COMMAND tool --input=${CMAKE_SOURCE_DIR}/data.txt)
add_test(NAME wrapped COMMAND sh ${CMAKE_SOURCE_DIR}/wrap.sh $<TARGET_FILE:tool>)
add_custom_target(custom COMMAND tool DEPENDS tool)
add_test(NAME via_target COMMAND ${CMAKE_COMMAND} --build . --target custom)
add_test(NAME opaque COMMAND sh -c true)
add_custom_command(OUTPUT made.c COMMAND cp ${CMAKE_SOURCE_DIR}/tool.c made.c DEPENDS kernel.cl)
add_executable(embedding made.c)
add_test(NAME embeds COMMAND embedding)
add_executable(helper helper.c)
add_library(plugin MODULE plugin.c)
add_executable(unbuilt EXCLUDE_FROM_ALL cases.cpp)
gtest_discover_tests(unbuilt)
"""
CASES = """
    #include <gtest/gtest.h>
    TEST(Math, Passes) {}
    TEST(Math, Fails) { EXPECT_EQ(3, 4); }
    TEST(Math, Skips) { GTEST_SKIP() << "no fp16"; }
    TEST(Math, DISABLED_Off) {}
    TEST(Math, Crashes) { abort(); }
    TEST(Math, Exits) { exit(0); }
    struct Sized : testing::TestWithParam<int> {};
    TEST_P(Sized, IsSmall) { EXPECT_LT(GetParam(), 5); }
    INSTANTIATE_TEST_SUITE_P(All, Sized, testing::Values(1, 9));
    #if 0
    TEST(Math, CompiledOut) {}
    #endif
    int main(int argc, char **argv) {
      testing::InitGoogleTest(&argc, argv);
      std::string way = argc > 1 ? argv[1] : "";
      auto &listeners = testing::UnitTest::GetInstance()->listeners();
      if (way == "quiet") delete listeners.Release(listeners.default_result_printer());
      return way == "early" && !testing::GTEST_FLAG(list_tests) ? 0 : RUN_ALL_TESTS();
    }
"""


async def test_googletest_cases_are_tests_and_changes_reach_them_through_targets(tmp_path):
    need_program("c++")
    files = {
        **{f"{name}.c": f"int {name};" for name in ("base", "math", "plugin")},
        **dict.fromkeys(("tool.c", "helper.c"), "int main(void) { return 0; }"),
        **{"cases.cpp": CASES, "wrap.sh": './helper && "$1"', "data.txt": "", "kernel.cl": ""},
    }
    adapter = ctest(tmp_path, COMPILED, files, build="cmake --build build -j2")
    listed, results = await listing(adapter), await run(adapter)
    cases = {
        "Passes": "passed",
        "Fails": "failed",
        "Skips": "skipped",
        "Crashes": "crashed",
        "Exits": "not_run",
    }
    others = ("direct", "wrapped", "via_target", "opaque", "embeds")
    assert statuses(results) == {
        **{f"{way}Math.{case}": cases[case] for way in ("found.", "scanned.", "whole::") for case in cases},
        **dict.fromkeys(("found.Math.Off", "scanned.Math.Off", "whole::Math.DISABLED_Off"), "disabled"),
        **dict.fromkeys(("found.All/Sized.IsSmall/1", "whole::All/Sized.IsSmall/0"), "passed"),
        **dict.fromkeys(("found.All/Sized.IsSmall/9", "whole::All/Sized.IsSmall/1"), "failed"),
        "scanned.*/Sized.IsSmall/*": "failed",
        **dict.fromkeys(("scanned.Math.CompiledOut", "nothing", "early", "unbuilt_NOT_BUILT"), "not_run"),
        **{f"{way}::Math.{case}": cases[case] for way in ("brief", "quiet") for case in ("Passes", "Skips")},
        **dict.fromkeys(("part::Math.Passes", *others), "passed"),
    }
    for id in ("found.Math.Fails", "scanned.Math.Fails", "whole::Math.Fails"):
        assert (listed[id].path, listed[id].line) == ("cases.cpp", 3)
        assert results[id].message.splitlines()[:2] == [
            "cases.cpp:3: Failure",
            "Expected equality of these values:",
        ]
    assert listed["whole::Math.DISABLED_Off"].off == "disabled"
    assert results["found.Math.Skips"].message == results["whole::Math.Skips"].message == "no fp16"

    untraced = {"opaque", "unbuilt_NOT_BUILT"}
    for changed, tests, unreached in [
        (["base.c"], set(listed) - set(others), ()),
        (["tool.c"], {"direct", "wrapped", "via_target"}, ()),
        (["helper.c"], {"wrapped"}, ()),
        (["data.txt"], {"direct", "embeds"}, ()),
        (["wrap.sh"], {"wrapped", "embeds"}, ()),
        (["helper.c", "helper.h"], {"wrapped", "embeds"}, ("helper.h",)),
        (["kernel.cl"], {"embeds"}, ("kernel.cl",)),
        (["plugin.c"], set(listed), ("plugin.c",)),
    ]:
        reach = await adapter.reach(changed)
        assert (reach.tests, reach.unreached) == (tests | untraced, unreached), changed


@given(
    st.lists(st.sets(st.integers(0, 7)), max_size=8).flatmap(lambda g: st.permutations(list(enumerate(g))))
)
def test_every_test_runs_once_and_after_those_it_depends_on(graph):
    tests = [
        CTest(id=str(n), name=str(n), properties={"DEPENDS": tuple(str(d) for d in depends if d < n)})
        for n, depends in graph
    ]
    order = [test.name for test in in_order(tests)]
    assert sorted(order) == sorted(test.name for test in tests)
    assert all(order.index(first) < order.index(test.name) for test in tests for first in test["DEPENDS"])
