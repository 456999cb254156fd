"""`kernelgate test` beside plain ctest, on GoogleTest cases that share a costly context."""

import json
import subprocess
from pathlib import Path

from benchmarks.figures import Figure, need
from benchmarks.inputs.history import Commit, write_repository
from benchmarks.timing import KERNELGATE, Command, interleaved

CASES = 200
CONFIG = """
suites:
  cases: {type: ctest, root: ., configure: cmake -S . -B build, build: cmake --build build, build_dir: build}
"""
PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(cases CXX)
enable_testing()
add_executable(cases cases.cpp)
target_link_libraries(cases gtest gtest_main pthread)
add_test(NAME cases COMMAND cases)
"""
SOURCE = """
#include <gtest/gtest.h>
#include <ctime>
static bool make_context() { while (std::clock() < CLOCKS_PER_SEC / 10) {} return true; }
static bool context() { static bool made = make_context(); return made; }
struct Kernel : testing::TestWithParam<int> {};
TEST_P(Kernel, Runs) { EXPECT_TRUE(context()); }
INSTANTIATE_TEST_SUITE_P(Sizes, Kernel, testing::Range(0, %d));
"""
BUILD = "cmake -S . -B build && cmake --build build"


async def measure(scratch: Path) -> list[Figure]:
    need("ctest")
    files = {"CMakeLists.txt": PROJECT, "cases.cpp": SOURCE % CASES, ".github/kernelgate.yml": CONFIG}
    write_repository(scratch, [Commit({**files, ".gitignore": "build/\n"})])
    subprocess.run(["sh", "-c", BUILD], cwd=scratch, check=True, capture_output=True)
    ours, plain = interleaved(
        Command([KERNELGATE, "test", "--json"], scratch),
        Command(["sh", "-c", f"{BUILD} && ctest --test-dir build"], scratch),
        runs=3,
        warm_up=True,
    )
    assert [result["status"] for result in json.loads(ours.output)["results"]] == ["passed"] * CASES
    more = ours.seconds - plain.seconds
    return [
        Figure(
            f"`kernelgate test` on {CASES} GoogleTest cases that share a context",
            f"{ours.seconds:.2f} s ({ours.seconds / plain.seconds:.2f} times, {more:+.2f} s)",
            f"{plain.seconds:.2f} s: `cmake`, a build with nothing to do, `ctest`",
            "at most 1.15 times, or 1 s more",
            ours.seconds <= 1.15 * plain.seconds or more <= 1,
        )
    ]
