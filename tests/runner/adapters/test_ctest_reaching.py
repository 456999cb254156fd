"""Tests that use a target's product without a link to it."""

from tests.support.needs import need_program
from tests.support.suites import make_adapter

CMAKE = """
cmake_minimum_required(VERSION 3.21)
set(CMAKE_C_COMPILER_FORCED On)
project(sample C)
enable_testing()
add_library(backend SHARED backend.c)
foreach(name links loads starts tool table plain)
  add_executable(${name} ${name}.c)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
target_link_libraries(links backend)
add_custom_command(OUTPUT table.bin COMMAND table > table.bin DEPENDS table)
add_custom_target(tables ALL DEPENDS table.bin)
add_custom_target(check DEPENDS backend plain)
"""


async def test_a_library_a_program_or_a_generated_file_reaches_the_tests_that_may_use_it(tmp_path):
    need_program("cmake")
    files = {
        "CMakeLists.txt": CMAKE,
        "backend.c": "int backend;",
        "loads.c": "#include <dlfcn.h>\nint main(int n, char **names) { return !dlopen(names[1], 1); }",
        "starts.c": '#include <stdlib.h>\nint main(void) { return system("./tool --fast"); }',
        **{f"{name}.c": "int main(void) { return 0; }" for name in ("links", "tool", "table", "plain")},
    }
    steps = {"configure": "cmake -S . -B build", "build": "cmake --build build", "build_dir": "build"}
    adapter = make_adapter(tmp_path, files, type="ctest", **steps)
    for changed, tests in {
        "backend.c": {"links", "loads"},
        "tool.c": {"tool", "starts"},
        "table.c": {"links", "loads", "starts", "tool", "table", "plain"},
        "plain.c": {"plain"},
    }.items():
        assert (await adapter.reach([changed])).tests == tests, changed
