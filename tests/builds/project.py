"""A small CMake project in C, whose compiler logs each file that it compiles."""

CMAKE = """\
cmake_minimum_required(VERSION 3.17)
set(CMAKE_C_COMPILER_WORKS 1)
project(small C)
enable_testing()
add_library(lib STATIC lib.c)
foreach(name one two)
  add_executable(${name} tests/${name}.c)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
target_link_libraries(one lib)
"""
ONE = "int answer(void);\nint main(void) { return answer() != 42; }\n"
FILES = {
    "CMakeLists.txt": CMAKE,
    "lib.c": "int answer(void) { return 42; }\n",
    "tests/one.c": ONE,
    "tests/two.c": "int main(void) { return 0; }\n",
}


def config(more=""):
    return f"""\
suites:
  lib:
    type: ctest
    root: .
    configure: cmake -S . -B build -G Ninja
    build: cmake --build build > build/log.txt || (cat build/log.txt; false)
    build_dir: build
    artifacts: [build/log.txt]
    {more}
"""
