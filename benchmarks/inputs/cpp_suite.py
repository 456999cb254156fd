"""A lit suite of C++ tests in folders of thirty, over shared headers. The last commit edits one of those."""

from pathlib import Path

from benchmarks.inputs.code import LICENCE, Author
from benchmarks.inputs.history import Commit, write_repository

_CONFIG = "suites:\n  e2e: {type: lit, root: test, include_dirs: [include]}\n"
_LIT = "import lit.formats\nconfig.suffixes = ['.cpp']\nconfig.test_format = lit.formats.ShTest()\n"
_RUN = "// RUN: %clangxx -fsycl %s -o %t.out\n// RUN: %on_cpu %t.out\n// RUN: %on_gpu %t.out\n"
_SYSTEM = "#include <sycl/sycl.hpp>\n#include <iostream>\n#include <vector>\n"
CHANGED = "include/support/part_3.hpp"


def write_suite(folder: Path, size: int) -> list[str]:
    """Returns the tests' paths."""
    author = Author(seed=1)
    pick = author.random

    def source(start: str, includes: list[str]) -> str:
        named = "".join(f'#include "{each}"\n' for each in includes)
        return f"{start}{LICENCE}{_SYSTEM}{named}{author.cpp_functions(4)}"

    files = {".github/kernelgate.yml": _CONFIG, "test/lit.cfg.py": _LIT}
    shared: list[str] = []
    for index in range(max(4, size // 20)):
        below = pick.sample(shared, min(len(shared), pick.randint(0, 2)))
        shared.append(f"support/part_{index}.hpp")
        files[f"include/{shared[-1]}"] = source("#pragma once\n", below)
    tests = []
    for index in range(size):
        area = f"test/area_{index // 30}"
        if index % 30 == 0:
            files[f"{area}/common.hpp"] = source("#pragma once\n", pick.sample(shared, 1))
            files[f"{area}/Inputs/data.hpp"] = source("#pragma once\n", ["../common.hpp"])
        includes = pick.sample(["common.hpp", "Inputs/data.hpp", *pick.sample(shared, 2)], pick.randint(0, 3))
        tests.append(f"{area}/{author.name()}_{index}.cpp")
        files[tests[-1]] = source(_RUN, includes)
    write_repository(folder, [Commit(files), Commit({CHANGED: files[CHANGED] + "int added();\n"})])
    return tests
