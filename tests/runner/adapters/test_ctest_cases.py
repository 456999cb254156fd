"""The cases inside test binaries, built with the real frameworks."""

import os
import sys
from pathlib import Path

import pytest

from tests.runner.adapters.test_ctest_suite import ctest, shell_test
from tests.support.needs import need, need_program
from tests.support.suites import listing, run, statuses

CXX = """
set(CMAKE_CXX_COMPILER_FORCED On)
set(CMAKE_SUPPRESS_REGENERATION On)
enable_language(CXX)
add_executable(t t.cpp)
"""
GOOGLETEST = """
    #include <gtest/gtest.h>
    #include <unistd.h>
    static std::string mode;
    static int launches;
    TEST(A, First) { ++launches; puts("launched"); }
    TEST(A, Second) { if (mode == "hang") pause(); EXPECT_FALSE(mode == "leak" && launches); }
    TEST(A, Third) {}
    int main(int argc, char **argv) {
      testing::InitGoogleTest(&argc, argv);
      mode = argc > 1 ? argv[1] : "";
      int code = RUN_ALL_TESTS();
      if (mode == "late") puts("3 buffers were never freed");
      return mode == "late" ? 23 : code;
    }
"""
WAYS = """
target_link_libraries(t gtest pthread)
foreach(mode leak hang late regex shard0 shard1)
  add_test(NAME ${mode} COMMAND t ${mode})
endforeach()
set_tests_properties(regex PROPERTIES FAIL_REGULAR_EXPRESSION "launch.d")
set_tests_properties(shard0 PROPERTIES ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=0")
set_tests_properties(shard1 PROPERTIES ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=1")
"""


async def test_a_googletest_binary_runs_whole_and_restarts_after_a_hang(tmp_path):
    need_program("c++")
    adapter = ctest(tmp_path, CXX + WAYS, {"t.cpp": GOOGLETEST}, build="cmake --build build", timeout=3)
    results = await run(adapter)
    assert {id: status for id, status in statuses(results).items() if status != "passed"} == {
        "leak::A.Second": "failed",
        "hang::A.Second": "timed_out",
        "late::A.Third": "failed",
        "regex::A.First": "failed",
    }
    assert "code 23\n3 buffers were never freed" in results["late::A.Third"].message
    assert "launched" not in results["leak::A.Second"].log
    assert [id for id in results if "shard" in id] == [
        "shard0::A.First",
        "shard0::A.Third",
        "shard1::A.Second",
    ]
    alone = await run(adapter, "leak::A.Second", "shard0::A.Third")
    assert set(statuses(alone).values()) == {"passed"}
    assert (await run(adapter, "leak::A.First", "leak::A.Second"))["leak::A.Second"].status == "failed"


MACROS = """
    #include <cstdlib>
    TEST_CASE("fails") { CHECK(3 == 4); }
    TEST_CASE("crashes") { std::abort(); }
    TEST_CASE("passes, <b> [c]") { CHECK(1 == 1); }
"""
BOOST = """
    #define BOOST_TEST_MODULE sample
    #define BOOST_TEST_DYN_LINK
    #include <boost/test/unit_test.hpp>
    BOOST_AUTO_TEST_CASE(fails) { BOOST_CHECK(3 == 4); }
    BOOST_AUTO_TEST_CASE(crashes) { std::abort(); }
    BOOST_AUTO_TEST_SUITE(blas)
    BOOST_AUTO_TEST_CASE(passes) { BOOST_CHECK(true); }
    BOOST_AUTO_TEST_SUITE_END()
"""
DOCTEST = "#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n    #include <doctest/doctest.h>"


@pytest.mark.parametrize(
    ("header", "source", "library", "passing"),
    [
        ("catch2/catch.hpp", f"#include <catch2/catch.hpp>{MACROS}", "Catch2WithMain", "passes, <b> [c]"),
        ("doctest/doctest.h", DOCTEST + MACROS, "m", "passes, <b> [c]"),
        ("boost/test/unit_test.hpp", BOOST, "boost_unit_test_framework", "blas/passes"),
    ],
    ids=["catch2", "doctest", "boost"],
)
async def test_other_frameworks_cases_are_tests(tmp_path, header, source, library, passing):
    need(Path("/usr/include", header).exists(), f"{header} is not installed")
    script = f"{CXX}target_link_libraries(t {library})\nadd_test(NAME t COMMAND t)"
    adapter = ctest(tmp_path, script, {"t.cpp": source}, build="cmake --build build")
    results = await run(adapter)
    assert statuses(results) == {"t::fails": "failed", "t::crashes": "crashed", f"t::{passing}": "passed"}
    assert results["t::fails"].message.startswith("t.cpp")
    assert "3 == 4" in results["t::fails"].message
    assert (await listing(adapter))["t::fails"].path == "t.cpp"


@pytest.fixture(params=["system", "newest"])
def any_cmake(request, monkeypatch):
    if request.param == "newest":
        folder = Path(sys.prefix, "newest-cmake/cmake/data/bin")
        need(folder.is_dir(), "`make test` installs the newest CMake")
        monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")


@pytest.mark.usefixtures("any_cmake")
async def test_a_failure_keeps_its_whole_plain_output_and_retries_and_resources_are_seen(tmp_path):
    script = "".join(
        [
            shell_test(
                "long", r"seq 150000; printf '\033[31merror: 3 is not 4\033[0m\n'; seq 150000; exit 3"
            ),
            shell_test("second_try", "test -e tried || { touch tried; echo error: race; false; }"),
            shell_test(
                "device", 'test "$CTEST_RESOURCE_GROUP_1_GPUS" = id:0,slots:2', 'RESOURCE_GROUPS "2,gpus:2"'
            ),
        ]
    )
    results = await run(ctest(tmp_path, script, args=["--repeat", "until-pass:2", "--output-on-failure"]))
    assert statuses(results) == {"long": "failed", "second_try": "passed", "device": "passed"}
    assert results["long"].message.startswith("error: 3 is not 4\n")
    assert results["long"].log.count("\n") == 300_001
    assert results["long"].log.endswith("It exited with code 3")
    assert (results["second_try"].retried, results["second_try"].message) == (True, "error: race")
    assert not results["device"].retried
