"""A project of sources, prose and lit, GoogleTest and pytest tests, with markers added over its history."""

from collections.abc import Callable
from pathlib import Path

from benchmarks.inputs.code import LICENCE, Author
from benchmarks.inputs.history import Commit, write_repository

_COMMITS = 300
_MARKED = 0.15
_URL = "https://github.com/acme/kernels/issues"

Parts = tuple[str, str, str]
"""A file's text before its marker, the marker, and the text after it."""


def _lit(author: Author, issue: int) -> Parts:
    markers = (
        f"// Wrong sums, see {_URL}/{issue}\n// XFAIL: gpu\n",
        f"// UNSUPPORTED: hip\n// UNSUPPORTED-TRACKER: {_URL}/{issue}\n",
        "// UNSUPPORTED: cuda || hip\n",
    )
    after = f"// RUN: %clangxx %s -o %t.out\n// RUN: %t.out\n#include <vector>\n{author.cpp_functions(4)}"
    return LICENCE, author.random.choice(markers), after


def _googletest(author: Author, issue: int) -> Parts:
    markers = (
        f"\n// Hangs: #{issue}\nTEST(Suite{issue}, DISABLED_Large) {{\n{author.cpp_body()}\n}}\n",
        f'\nTEST(Suite{issue}, Half) {{\n  if (!fp16) GTEST_SKIP() << "no half";\n{author.cpp_body()}\n}}\n',
    )
    cases = [f"\nTEST(Suite{issue}, Case{n}) {{\n{author.cpp_body()}\n}}\n" for n in range(author.count(5))]
    before = f"{LICENCE}#include <gtest/gtest.h>\n{''.join(cases[::2])}"
    return before, author.random.choice(markers), "".join(cases[1::2])


def _pytest(author: Author, issue: int) -> Parts:
    markers = (
        f'@pytest.mark.skip(reason="crashes, #{issue}")\n',
        f'@pytest.mark.xfail(reason="{_URL}/{issue}")\n',
        '@pytest.mark.skipif(not has_fp64(), reason="needs double precision")\n',
    )
    cases = [f"def test_case_{n}(queue):\n{author.python_body()}\n\n\n" for n in range(author.count(8))]
    before = f"import numpy as np\nimport pytest\n\n\n{''.join(cases[1::2])}"
    return before, author.random.choice(markers), "".join(cases[::2])


def _cpp(author: Author, _: int) -> Parts:
    return f"{LICENCE}#include <vector>\n{author.cpp_functions(6)}", "", ""


def _python(author: Author, _: int) -> Parts:
    functions = (f"def step_{n}(queue):\n{author.python_body()}\n\n\n" for n in range(author.count(8)))
    return f"import numpy as np\n\n\n{''.join(functions)}", "", ""


def _prose(author: Author, _: int) -> Parts:
    return author.prose(60), "", ""


def _cmake(author: Author, _: int) -> Parts:
    names = [author.name() for _ in range(author.count(10))]
    return (
        "".join(f"add_executable({it} {it}.cpp)\nadd_test(NAME {it} COMMAND {it})\n" for it in names),
        "",
        "",
    )


_SHARES: dict[tuple[str, Callable[[Author, int], Parts]], int] = {
    ("test/e2e/{area}/{name}.cpp", _lit): 20,
    ("test/unit/{area}/{name}.cpp", _googletest): 12,
    ("python/tests/{area}/test_{name}.py", _pytest): 8,
    ("src/{area}/{name}.cpp", _cpp): 25,
    ("include/{area}/{name}.hpp", _cpp): 17,
    ("python/{area}/{name}.py", _python): 8,
    ("docs/{area}/{name}.md", _prose): 8,
    ("test/unit/{area}/{name}/CMakeLists.txt", _cmake): 2,
}


def write_tree(folder: Path, size: int) -> set[str]:
    """Returns the files that have a marker. Each got its one marker in a later commit."""
    author = Author(seed=2)
    pick = author.random
    first: dict[str, str] = {}
    later: list[dict[str, str]] = [{} for _ in range(_COMMITS)]
    marked = set()
    for index, (pattern, write) in enumerate(pick.choices(list(_SHARES), list(_SHARES.values()), k=size)):
        path = pattern.format(area=f"area_{pick.randrange(size // 100 + 1)}", name=f"{author.name()}_{index}")
        before, marker, after = write(author, index + 1)
        first[path] = before + after
        if marker and pick.random() < _MARKED:
            pick.choice(later)[path] = before + marker + after
            marked.add(path)
    write_repository(folder, map(Commit, [first, *later]))
    return marked
