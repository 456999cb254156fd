"""Edits that break a test which never enters the edited function."""

import json
import subprocess

import pytest

from kernelgate.config import CONFIG_PATH
from kernelgate.syntax import cpp_state
from kernelgate.syntax.cpp_functions import Outline
from kernelgate.syntax.cpp_tokens import tokens
from tests.runner.adapters.test_ctest_recording import need_tools
from tests.support import native_traps
from tests.support.needs import need_program
from tests.support.recorded_native import STATIC, picked, record
from tests.support.repos import kernelgate

BUILD = {**native_traps.BUILD, "configure": "cmake -S . -B build -G Ninja"}
FILES = {
    "CMakeLists.txt": """
cmake_minimum_required(VERSION 3.21)
project(p C CXX)
enable_testing()
add_library(registered STATIC registered.c)
add_library(ops OBJECT ops.c)
target_compile_options(ops PRIVATE -O2)
add_library(plugin MODULE plugin.c)
add_executable(load load.c)
add_executable(check check.cpp)
target_link_libraries(check ops gtest gtest_main)
target_link_libraries(load registered)
add_test(NAME check COMMAND check)
add_test(NAME load COMMAND load)
""",
    "plugin.c": "int spare(void) { return 7; }\n",
    "load.c": """
#include <dlfcn.h>
int registered;
void anchor(void);
void keep(void) { anchor(); }
int main(void) { return !registered || !dlopen("./libplugin.so", RTLD_NOW); }
""",
    "registered.c": """
extern int registered;
__attribute__((constructor)) static void enrol(void) { registered = 1; }
void anchor(void) {}
""",
    "ops.c": """\
#include <stdlib.h>
int mode;
int add(int a, int b) { return a + b; }
int initial(void) { return 0; }
void reset(void) { mode = initial(); }
int get_mode(void) { return mode; }
int overwrites(void) { return 0 * 1; }
void configure(void) { setenv("HOME", "/spoilt", overwrites()); }
int line(void) { return __LINE__; }
static int small(void) { return 20; }
static inline __attribute__((always_inline)) int forced(void) { return 30; }
int (*volatile pointer)(void) = forced;
int through(void) { return pointer(); }
int sum(void) { return small() + forced(); }
""",
    "check.cpp": """
#include <gtest/gtest.h>
extern "C" { int add(int, int), get_mode(), line(), sum(), through(); void reset(), configure(); }
template <class T> struct Enrolled { static inline int done = add(0, 0); };
int unused() { return 5; }
TEST(A, Reset) { reset(); }
TEST(A, Add) { EXPECT_EQ(add(1, 2), 3); }
TEST(A, Configure) { configure(); }
TEST(A, Mode) { EXPECT_EQ(get_mode(), 0); }
TEST(A, Home) { EXPECT_STRNE(getenv("HOME"), "/spoilt"); }
TEST(A, Line) { EXPECT_EQ(line(), 9); }
TEST(A, Sum) { EXPECT_EQ(sum(), 50); }
TEST(A, Through) { through(); }
""",
}
BREAKING = [
    ("ops.c", "return a + b;", "mode = 1; return a + b;"),
    ("ops.c", "return a + b;", 'setenv("HOME", "/spoilt", 1); return a + b;'),
    ("ops.c", "return 0; }", "return 1; }"),
    ("ops.c", "0 * 1", "1 * 1"),
    ("load.c", "{ anchor(); }", "{}"),
    ("ops.c", "int line", "// Counts.\nint line"),
    ("ops.c", "return 20", "return 0"),
    ("plugin.c", "return 7", "extern int missing; return missing"),
]


def test_record_says_why_code_that_asks_whether_it_is_optimised_gets_none(repo, tmp_path):
    need_tools()
    need_program("ninja")
    files = {
        "CMakeLists.txt": "project(p C)\nenable_testing()\nadd_executable(a a.c)\nadd_test(a a)\n",
        "a.c": "int main(void) {\n#ifdef __OPTIMIZE__\nreturn 0;\n#endif\n}",
    }
    repo.commit({**files, CONFIG_PATH: json.dumps({"suites": {"s": {**BUILD, "root": "."}}})})
    done = kernelgate("record", "-C", repo.path, env={"XDG_CACHE_HOME": str(tmp_path / "cache")})
    assert "no record: a.c uses `__OPTIMIZE__`" in done.stdout, done.stderr


def plain_failures(root):
    """Build, and return the ids that fail when each binary runs whole."""
    subprocess.run(["ninja", "-C", root / "build"], check=True, capture_output=True)
    env = {"HOME": "/", "PATH": "/usr/bin:/bin"}
    output = subprocess.run(
        ["ctest", "-V"], cwd=root / "build", env=env, capture_output=True, text=True
    ).stdout
    cases = {f"check::{line.split()[4]}" for line in output.splitlines() if "[  FAILED  ] A." in line}
    return cases | ({"load"} if "load (Failed)" in output else set())


async def test_what_plain_ctest_fails_is_picked(tmp_path):
    need_tools()
    need_program("ninja")
    recording = await record(tmp_path, FILES, **BUILD)
    assert not recording.blind
    for path, old, new in BREAKING:
        (tmp_path / "repo" / path).write_text(FILES[path].replace(old, new))
        failing, picks = plain_failures(tmp_path / "repo"), picked(recording, FILES, path, old, new)
        assert failing, new
        assert picks == STATIC if "anchor" in old else failing <= picks.keys(), new
        (tmp_path / "repo" / path).write_text(FILES[path])
    assert picked(recording, FILES, "check.cpp", "return 5", "return Enrolled<int>::done") == STATIC
    assert picked(recording, FILES, "ops.c", "return 30", "return 0") == STATIC
    assert picked(recording, FILES, "ops.c", "return 20", 'return !remove("libplugin.so") + 19') == STATIC
    harmless = picked(recording, FILES, "ops.c", "return a + b;", "int all = abs(a) + b; return all;")
    assert harmless == {"check::A.Add": "executes `add`"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("int a, *b = c, d[2] = {1, 2}; const int e = 1; constexpr Pair f{1, 2};", "a b d"),
        ('namespace n { std::map<int, Key> cache; Pool pool(4); } extern "C" { int x; }', "cache pool x"),
        ("struct S { int own; static int shared; }; int S::shared = 0; struct T;", "shared"),
        ("struct { int field; } one; void (*hook)(int); using U = int; typedef int V;", "one hook"),
        ("Pool *const pool = make(); const auto next = [] { return 1; };", "pool next"),
        ("template <class T = int> struct S { static inline T all{}; };", "all"),
    ],
)
def test_variables_that_outlive_a_call_are_found(text, expected):
    statements = cpp_state.declarations(cpp_state.outer_tokens(Outline(text.encode())))
    assert {name for each in statements for name in cpp_state.variables(each)} == set(expected.split())


@pytest.mark.parametrize(
    ("code", "further"),
    [
        ("return std::min(a, 2);", False),
        ("for (int i = 0; i < 2; i++) a += i; return a;", False),
        ("std::fesetround(0); return a;", True),
        ("static int n; return a + n++;", True),
        ("Registry::get().clear(); return a;", True),
        ("lib::set<int>(a); return a;", True),
        ("if (a) { int mode = 0; } mode = 1; return a;", True),
    ],
)
def test_new_code_may_reach_state(code, further):
    assert (
        cpp_state.reaches_further(tokens("f(int a) { return a; }"), tokens(f"f(int a) {{ {code} }}"))
        == further
    )
