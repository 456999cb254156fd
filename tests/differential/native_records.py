"""Seed faults in a generated C++ library, and compare what a record picks with what plain CTest fails.

A library is a graph of parts. Each adds a number of its own to an earlier part's value, in one of the ways
that C++ has. `python -m tests.differential.native_records SEED ...` tries a fault in every part.
"""

import asyncio
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random
from typing import NamedTuple

from kernelgate.model.recording import unpack
from tests.support.native_traps import BUILD
from tests.support.recorded_native import STATIC, ids, picked, record
from tests.support.repos import Repo

# The header's text, the source's text, and the expression for the value. @ is the part's name, $ its number,
# and ^ the value of an earlier part.
WAYS = {
    "function": ("int @();", "int @() { return $ + ^; }", "@()"),
    "inline": ("inline int @() { return $ + ^; }", "", "@()"),
    "always inline": ("__attribute__((always_inline)) inline int @() { return $ + ^; }", "", "@()"),
    "template": ("template <class T = int> T @() { return $ + ^; }", "", "@()"),
    "specialisation": (
        "template <int> int @() { return 0; }\ntemplate <> inline int @<1>() { return $ + ^; }",
        "",
        "@<1>()",
    ),
    "constexpr": ("constexpr int @_f() { return $; }\nenum { @ = @_f() };", "", "(@ + ^)"),
    "macro": ("#define @ ($ + ^)", "", "@"),
    "macro in a body": ("inline void @_f() {\n#define @ $\n}", "", "(@ + ^)"),
    "constant": ("const int @ = $;", "", "(@ + ^)"),
    "default argument": ("int @(int n = $);", "int @(int n) { return n + ^; }", "@()"),
    "static initialiser": ("extern int @;", "static int @_f() { return $; }\nint @ = @_f();", "(@ + ^)"),
    "local static": ("int @();", "int @() { static int n = $ + ^; return n; }", "@()"),
    "lambda": ("extern int (*@)();", "int (*@)() = [] { return $ + ^; };", "@()"),
    "returned lambda": (
        "typedef int (*@_t)();\n@_t @();",
        "@_t @() { return [] { return $ + ^; }; }",
        "@()()",
    ),
    "member": ("struct @ { int n = $; int get() const { return n + ^; } };", "", "@().get()"),
    "initialiser list": ("struct @ { int n, m; @(); };", "@::@() : n{$}, m(^) {}", "(@().n + @().m)"),
    "operator": ("struct @ { int operator()(int n) const noexcept { return $ + n; } };", "", "@()(^)"),
    "override": (
        "struct @_b { virtual int get() { return 0; } };\n@_b &@();",
        "struct @_d : @_b { int get() override { return $ + ^; } };\n@_b &@() { static @_d d; return d; }",
        "@().get()",
    ),
    "deduced type": (
        "inline auto @() { struct S { char c[$]; }; return S(); }",
        "",
        "(int(sizeof(@())) + ^)",
    ),
    "branch": ("int @();", "#if 0\nint @() { return 0; }\n#else\nint @() { return $ + ^; }\n#endif", "@()"),
    "split head": ("int @();", "#if 0\nlong @() {\n#else\nint @() {\n#endif\n  return $ + ^;\n}", "@()"),
    "macro's namespace": ("#define OPEN(n) namespace n\nOPEN(@) { const int n = $; }", "", "(@::n + ^)"),
    "macro's function": ("int @();\n#define DEFINE(n) int n()", "DEFINE(@) { return $ + ^; }", "@()"),
}
_CMAKE = """\
cmake_minimum_required(VERSION 3.21)
set(CMAKE_CXX_COMPILER_WORKS On)
project(p CXX)
enable_testing()
add_library(parts {kind} parts.cpp)
add_executable(check check.cpp)
target_link_libraries(check parts)
foreach(n RANGE {last})
  add_test(NAME t${{n}} COMMAND check ${{n}})
endforeach()
"""


class Fault(NamedTuple):
    way: str
    failing: set[str]
    picks: set[str] | str

    @property
    def is_missed(self):
        return self.picks != STATIC and not self.failing <= self.picks


def generate(random, tests=8):
    """Return the files of a library with a part for each way, and each way's number."""
    header, source, parts, numbers = [], ['#include "parts.h"'], [("0", 0)], {}
    for index, way in enumerate(random.sample(list(WAYS), len(WAYS))):
        (earlier, value), number = random.choice(parts), 1000 + 2 * index
        texts = [
            t.replace("@", f"part{index}").replace("$", str(number)).replace("^", earlier) for t in WAYS[way]
        ]
        header.append(texts[0])
        source.append(texts[1])
        parts.append((texts[2], value + number))
        numbers[way] = number
    chosen = random.sample(parts[1:], tests)
    checks = "".join(f"static int t{n}() {{ return {e} != {v}L; }}\n" for n, (e, v) in enumerate(chosen))
    table = ", ".join(f"t{n}" for n in range(tests))
    return {
        "CMakeLists.txt": _CMAKE.format(kind=random.choice(["SHARED", "STATIC"]), last=tests - 1),
        "parts.h": "\n".join([*header, ""]),
        "parts.cpp": "\n".join([*source, ""]),
        "check.cpp": f'#include "parts.h"\n{checks}int (*tests[])() = {{{table}}};\n'
        "int main(int, char **argv) { return tests[argv[1][0] - '0'](); }\n",
    }, numbers


def _failing(repo):
    build = "cmake --build build >&2 && ctest --test-dir build"
    done = subprocess.run(build, shell=True, cwd=repo.path, capture_output=True, text=True)
    assert "tests passed" in done.stdout, done.stderr
    return set(re.findall(r"\d+ - (t\d+) \(", done.stdout))


async def seed_faults(seed, folder, count=None):
    random = Random(seed)
    files, numbers = generate(random)
    recording = await record(folder, files, **BUILD)
    assert {test.status for test in recording.tests} == {"passed"}
    repo, faults = Repo(folder / "repo"), []
    for way in random.sample(list(numbers), count or len(numbers)):
        old, new = str(numbers[way]), str(numbers[way] + 1)
        path = "parts.h" if old in files["parts.h"] else "parts.cpp"
        picks = picked(recording, files, path, old, new)
        repo.write(files | {path: files[path].replace(old, new)})
        blind = ids(recording, unpack(recording.blind))
        faults.append(Fault(way, _failing(repo), picks if picks == STATIC else {*picks, *blind}))
    return faults


if __name__ == "__main__":
    found = []
    for argument in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as name:
            found += asyncio.run(seed_faults(int(argument), Path(name)))
    caught = [fault for fault in found if fault.failing]
    narrowed = [fault for fault in caught if fault.picks != STATIC]
    missed = [fault for fault in found if fault.is_missed]
    print(
        f"{len(found)} faults, {len(caught)} caught by CTest, {len(narrowed)} of those narrowed",
        *missed,
        sep="\n",
    )
    sys.exit(bool(missed))
