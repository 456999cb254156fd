"""Files that a test or a build reads without naming them."""

import pytest

from tests.core.selection.test_affected import (
    COMMAND,
    CTEST,
    KERNELS,
    LIT,
    LIT_CONFIG,
    PYTEST,
    WHOLE,
    affected_by,
    picked,
)

MADE = PYTEST | {"build": "make"}
TRACED = CTEST | {"sources": ["/src/", "/test/"]}
ONE = ["k/test_it.py"]


@pytest.fixture
def selected(change_of):
    """Return what an edit of one file selects, and check that the fingerprint notices it too."""

    def select(suite, files, changed):
        before = KERNELS | LIT_CONFIG | {changed: "old = 1"} | files
        first, second = (affected_by(change_of(before, {changed: f"x = {n}"}), suite) for n in (1, 2))
        if "s" not in first.suites:
            return []
        assert first.suites["s"].fingerprint != second.suites["s"].fingerprint
        return picked(first) or sorted(first.suites["s"].selection.traces)

    return select


@pytest.mark.parametrize("suite", [PYTEST, LIT, CTEST, COMMAND], ids=lambda suite: suite["type"])
@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ("poetry.lock", WHOLE),
        ("requirements/gpu.txt", WHOLE),
        ("ci/environment-cuda.yml", WHOLE),
        ("lib/conanfile.txt", WHOLE),
        ("pins/base.txt", WHOLE),
        ("docs/requirements.txt", []),
        ("website/package-lock.json", []),
    ],
)
def test_the_suites_dependencies_count_wherever_sources_points(selected, suite, changed, expected):
    files = {"lib/src/a.c": "", "requirements.txt": "-r pins/base.txt"}
    assert selected(suite | {"sources": ["/lib/src/"]}, files, changed) == expected


def test_a_wide_pattern_does_not_make_the_documentations_requirements_the_suites(selected):
    files = {
        "k/test_it.py": "def test_it(): load(name + '.py'), load(name + '.cu')",
        "noxfile.py": "session.install('-r', 'doc/requirements.txt')",
        "doc/source/example.cu": "",
    }
    suite = PYTEST | {"sources": ["/*.py", "/k/"]}
    assert selected(suite, files, "doc/requirements.txt") == []
    assert selected(suite, files, "doc/source/example.cu") == ONE


def test_a_folder_that_only_a_linters_settings_name_is_no_input_of_the_build(selected):
    files = {"pyproject.toml": '[tool.ruff]\nexclude = ["doc"]\n[tool.poetry]\ninclude = ["data"]\n'}
    suite = PYTEST | {"build": "pip install -e ."}
    assert selected(suite, files, "doc/requirements.txt") == []
    assert selected(suite, files, "data/table.txt") == WHOLE


def test_a_string_that_names_the_suites_folder_does_not_reach_every_test_through_lits_config(selected):
    root = LIT["root"]
    files = {
        f"{root}/lit.cfg.py": "config.suffixes = ['.cpp']",
        f"{root}/lit.site.cfg.py.in": 'lit_config.load_config(config, "lit.cfg.py")',
        f"{root}/prints.cpp": f'// RUN: true\nauto kind = "{root}";',
        f"{root}/user.cpp": '// RUN: true\n#include "own.h"',
    }
    assert selected(LIT, files, f"{root}/own.h") == [f"{root}/user.cpp"]


@pytest.mark.parametrize(
    ("test", "others", "changed", "expected"),
    [
        ("load_all(ROOT / 'golden')", {}, "golden/deep/a.npy", ONE),
        ("run(f'compare --with {root}/golden')", {}, "golden/a", ONE),
        ("os.listdir('examples')", {}, "examples/a.py", ONE),
        ("open(f'{where}/case{n}')", {}, "data/case1", ONE),
        ("load(name + '.npy')", {}, "far/a.npy", ONE),
        ("run(['make', 'all'])", {"Makefile": "all: far/a.c"}, "far/a.c", ONE),
        ("entry_points(group='back ends')", {"k/test_b.py": "import b"}, "k/b.py", ["k/test_b.py", *ONE]),
        ("print('see the docs')", {}, "docs/a.png", []),
        ("kernel(includes=['include'])", {}, "k/include/index.h", ["k/test_fill.py"]),
        ("import p._scan", {"p/_scan.pyx": "cdef int n\nfrom .tiling import (\n a, b)"}, "p/tiling.py", ONE),
        ("import p._scan", {"p/_scan.pyx": "from p cimport core"}, "p/core.pxd", ONE),
        ("import p._scan", {"p/_scan.pyx": "", "p/_scan.pxd": "cdef extern from 'a.h':"}, "p/a.h", ONE),
        ("import p._scan", {"p/_scan.pyx": "include 'x.pxi'", "p/x.pxi": "import p.a as b"}, "p/a.py", ONE),
        ("import p._scan", {"p/_scan.pyx": "import os"}, "p/tiling.py", []),
        ("", {"k/orphan.cl": '#include "include/index.h"'}, "k/include/index.h", WHOLE),
    ],
)
def test_a_python_test_uses_more_than_it_names(selected, test, others, changed, expected):
    assert selected(PYTEST, {"k/test_it.py": test, **others}, changed) == expected


@pytest.mark.parametrize("body", ["diff out far/cases/a", "check $(cat far/cases/*)", "n=`ls far/cases`"])
def test_a_lit_test_that_is_a_script_uses_what_its_body_names(selected, body):
    files = {"t/lit.cfg.py": "config.suffixes = ['.sh']", "t/a.sh": f"# RUN: sh %s\n{body}", "t/b.sh": ""}
    assert selected(LIT, files, "far/cases/a") == ["t/a.sh"]


def test_a_lit_test_uses_the_folders_that_its_code_or_its_config_names(selected):
    assert selected(LIT, {"t/a.cpp": 'load("../golden/" + name)'}, "golden/a") == ["t/a.cpp"]
    config = {"t/lit.cfg.py": "config.substitutions.append(('%gold', os.path.join(top, 'golden')))"}
    assert selected(LIT, config, "golden/a") == WHOLE


@pytest.mark.parametrize(
    ("suite", "files", "changed", "expected"),
    [
        (MADE, {"Makefile": "all.h: $(wildcard k/*.cl)"}, "k/sum.cl", WHOLE),
        (MADE, {"Makefile": "app: main.o", "main.c": '#include "x/a.h"'}, "x/a.h", WHOLE),
        (MADE, {"Makefile": "all:\n\t$(MAKE) -C lib", "lib/Makefile": "a: ../x/t.bin"}, "x/t.bin", WHOLE),
        (MADE, {"Makefile": "a: ; python3 gen.py", "gen.py": "import sizes"}, "sizes.py", WHOLE),
        (MADE, {"Makefile": "a: spec.md"}, "spec.md", WHOLE),
        (MADE, {"Makefile": "a: src/a.c"}, "k/sum.cl", ["k/test_sum.py"]),
        (MADE, {"Makefile": "a: src/a.c"}, "samples/b.c", []),
        (MADE, {"pyproject.toml": "readme = 'README.md'"}, "README.md", []),
        (MADE, {"setup.py": "Extension('a', glob('csrc/*.cu'))"}, "csrc/a.cu", WHOLE),
        (MADE, {"Makefile": "a: INSTALL", "INSTALL": "See ci/job.yml"}, "ci/job.yml", []),
        (LIT | {"build": "make"}, {"Makefile": "a: t/lit.cfg.py"}, "far/b.cpp", []),
        (MADE | {"build": "cargo build"}, {}, "src/lib.rs", WHOLE),
        (LIT | {"build": "cc src/*.c"}, {}, "src/a.c", WHOLE),
        (COMMAND, {"run.sh": "diff -r out golden"}, "golden/a", WHOLE),
        (COMMAND | {"run": "python3 -m check"}, {"check.py": "import ref"}, "ref.py", WHOLE),
    ],
)
def test_what_the_suites_commands_read_runs_it_whole(selected, suite, files, changed, expected):
    assert selected(suite, files, changed) == expected


@pytest.mark.parametrize(
    ("cmake", "changed", "expected"),
    [
        ("file(READ src/a.cu TEXT)", "src/a.cu", WHOLE),
        ("file(GLOB K src/*.cu)\nadd_custom_target(embed COMMAND xxd ${K})", "src/a.cu", WHOLE),
        ("embed_kernels(src/a.cl)", "src/a.cl", WHOLE),
        ("configure_file(gen/sizes.h.in sizes.h)", "gen/sizes.h.in", WHOLE),
        ('add_compile_definitions(DATA="${CMAKE_SOURCE_DIR}/golden")', "golden/a", WHOLE),
        ("file(GLOB K src/*.cu)\nadd_library(a ${K})", "src/a.cu", ["src/a.cu"]),
        ("add_test(NAME a COMMAND a ${CMAKE_SOURCE_DIR}/golden)", "golden/a", ["golden/a"]),
        ("add_executable(${name} samples/${name}.c)", "samples/demo.c", ["samples/demo.c"]),
        ("add_subdirectory(docs)", "docs/logo.png", []),
    ],
)
def test_cmake_traces_only_what_its_targets_and_tests_list(selected, cmake, changed, expected):
    files = {"CMakeLists.txt": cmake, "test/a.c": '#include "../src/a.cl"\n#include "../src/a.cu"'}
    assert selected(TRACED, files, changed) == expected
