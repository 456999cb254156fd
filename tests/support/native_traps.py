"""A CMake project in which each way of depending on native code has a test of its own."""

BUILD = {
    "type": "ctest",
    "configure": "cmake -S . -B build -DCMAKE_C_FLAGS=-O2",
    "build": "cmake --build build",
    "build_dir": "build",
}
_PLAIN = ["add", "child", "quits", "cleared", "table", "generated", "macro", "plugin", "header", "data"]
_PLAIN += ["cache_first", "cache_second", "setup", "after_setup", "crashes", "text"]

FILES = {
    "CMakeLists.txt": f"""
cmake_minimum_required(VERSION 3.21)
project(p C CXX)
enable_testing()
add_executable(generate generate.c shared.c)
add_custom_command(OUTPUT ${{CMAKE_SOURCE_DIR}}/made.h COMMAND generate > ${{CMAKE_SOURCE_DIR}}/made.h
                   DEPENDS generate)
add_custom_command(OUTPUT other.o DEPENDS other.c both.h COMMAND cc -fPIC -c ${{CMAKE_SOURCE_DIR}}/other.c)
add_library(ops SHARED ops.c shared.c shapes.cpp other.o)
add_library(plugin MODULE plugin.c)
add_executable(check check.c made.h)
target_link_libraries(check ops dl)
foreach(name {" ".join(_PLAIN)})
  add_test(NAME ${{name}} COMMAND check ${{name}} ${{CMAKE_SOURCE_DIR}})
endforeach()
foreach(name area twice folded sized)
  add_test(NAME ${{name}} COMMAND check ${{name}})
endforeach()
set_tests_properties(setup PROPERTIES FIXTURES_SETUP ready)
set_tests_properties(after_setup PROPERTIES FIXTURES_REQUIRED ready)
""",
    ".gitignore": "/build\n/made.h\n",
    "generate.c": "#include <stdio.h>\nint width(void);\n"
    'int main(void) { printf("#define MADE %d", width()); }\n',
    "shared.c": "int width(void) { return 4; }\n",
    "both.h": "static inline int both(void) { return 5; }\n",
    "other.c": '#include "both.h"\nint other(void) { return both(); }\n',
    "plugin.c": "int used(void) { return 6; }\nint spare(void) { return 7; }\n",
    "table.inc": "1, 2, 3\n",
    "steps.inc": "total += 8;\n",
    "text.cl": '"kernel void text() {}"\n',
    "data.h": "// licence\nint data;\n",
    "unbuilt.c": "int unbuilt(void) { return 1; }\n",
    "ops.c": """
#include "both.h"
#define SCALE 10
static const int table[] = {
#include "table.inc"
};
static int started;
__attribute__((constructor)) static void start(void) { started = 11; }
int add(int a, int b) { return a + b; } /* adds */
int in_child(void) { return 12; }
int before_exit(void) { return 13; }
int without_variables(void) { return 14; }
int from_table(void) { return table[1]; }
int scaled(void) {
  int total = SCALE;
#include "steps.inc"
  return total;
}
int from_header(void) { return both(); }
int expensive(void) { return 15; }
int prepare(void) { return 16; }
int unused(void) { return 17; }
const char *text(void) { return
#include "text.cl"
; }
""",
    "shapes.cpp": """
#define FOLD constexpr
FOLD int fold() { return 19; }
auto small() { return char(1); }
template <typename T> T doubled(T x) { return x + x; }
struct Shape {
  Shape() : side{3}, depth(1) {}
  virtual int area(int times = 1) const { return side * side * times; }
  int side, depth;
};
struct Square : Shape {};
extern "C" {
int area() { Square square; Shape &shape = square; return shape.area(); }
int twice() { int (*volatile call)() = fold; small(); return doubled(call()); }
int folded() { constexpr int value = fold(); return value; }
int sized() { return sizeof(small()); }
}
""",
    "check.c": """
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "made.h"
int add(int, int), in_child(void), before_exit(void), without_variables(void), from_table(void), scaled(void);
int from_header(void), other(void), expensive(void), prepare(void), area(void), twice(void), folded(void);
int sized(void);
const char *text(void);
static int cached(void) {
  FILE *file = fopen("cache", "r");
  if (file) return fgetc(file);
  file = fopen("cache.new", "w"), fputc(expensive(), file), fclose(file), rename("cache.new", "cache");
  return cached();
}
#define TEST(name, holds) if (!strcmp(argv[1], name)) return !(holds);
int main(int argc, char **argv) {
  TEST("add", add(1, 2) == 3)
  TEST("child", !system("./check inner"))
  TEST("inner", in_child() == 12)
  TEST("quits", (_exit(before_exit() != 13), 0))
  TEST("cleared", !system("env -i ./check bare"))
  TEST("bare", without_variables() == 14)
  TEST("table", from_table() == 2)
  TEST("generated", MADE == 4)
  TEST("macro", scaled() == 18)
  TEST("plugin", ((int (*)(void))dlsym(dlopen("./libplugin.so", RTLD_NOW), "used"))() == 6)
  TEST("header", from_header() == 5 && other() == 5)
  TEST("data", !chdir(argv[2]) && !system("grep -q licence data.h"))
  TEST("cache_first", cached() == 15)
  TEST("cache_second", cached() == 15)
  TEST("setup", prepare() == 16)
  TEST("after_setup", 1)
  TEST("crashes", (abort(), 0))
  TEST("text", text()[0] == 'k')
  TEST("area", area() == 9)
  TEST("twice", twice() == 38)
  TEST("folded", folded() == 19)
  TEST("sized", sized() == 1)
  return 2;
}
""",
}
