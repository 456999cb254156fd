import pytest

from kernelgate import limits
from kernelgate.config.models import Suite
from kernelgate.selection.find import find_affected

WHOLE = "whole"
PYTEST = {"type": "pytest", "root": "k"}
LIT = {"type": "lit", "root": "t"}
CTEST = {"type": "ctest", "root": "test", "build_dir": "b", "configure": "cmake -B b"}
COMMAND = {"type": "command", "root": "misc", "run": "./run.sh", "report": "out.xml"}
LIT_CONFIG = {"t/lit.cfg.py": "config.suffixes = ['.cpp']\nconfig.excludes = ['Inputs']"}
KERNELS = {
    "k/test_fill.py": 'kernel("fill.cl")',
    "k/test_sum.py": 'kernel("sum.cl")',
    "k/fill.cl": '#include "include/index.h"',
    "k/sum.cl": "sum",
    "k/include/index.h": "index",
}


@pytest.fixture
def affected(change_of):
    return lambda suite, before, after: affected_by(change_of(before, after), suite)


def affected_by(change, suite):
    suites = {"s": Suite(**suite)}
    return find_affected(change, suites, suites)


def picked(result):
    suite = result.suites.get("s")
    if suite and suite.selection.everything:
        return WHOLE
    return [*suite.selection.paths, *suite.selection.globs] if suite else []


def test_a_header_selects_the_tests_whose_kernels_include_it_and_says_how(affected):
    result = affected(PYTEST, KERNELS, {"k/include/index.h": "new"})
    assert [(test.id, test.reason) for test in result.suites["s"].tests] == [
        ("k/test_fill.py", "k/test_fill.py -> fill.cl -> include/index.h")
    ]
    assert not result.suites["s"].config_changed
    assert result.unreached == ()


@pytest.mark.parametrize(
    ("test", "others", "changed"),
    [
        ("import ref", {}, "k/ref.py"),
        ("from . import ref", {"k/__init__.py": ""}, "k/ref.py"),
        ("from ..lib.a import f", {}, "lib/a.py"),
        ("import pkg.a", {"src/pkg/a.py": ""}, "src/pkg/__init__.py"),
        ("from pkg import a", {"src/pkg/a.py": "from .b import f"}, "src/pkg/b.py"),
        ("from pkg import *", {"src/pkg/__init__.py": "__all__ = ['a']"}, "src/pkg/a.py"),
        ("importlib.import_module('ref')", {}, "lib/ref.py"),
        ("importlib.import_module(f'pkg.{name}')", {}, "src/pkg/a.py"),
        ("pytest_plugins = ['plug']", {}, "lib/plug.py"),
        ("run([python, '-m', 'pkg'])", {}, "src/pkg/__main__.py"),
        ("import ref", {"k/ref.py": "open(HERE / 'data' / 'a.npy')"}, "k/data/a.npy"),
        ("open('my data.csv')", {}, "k/my data.csv"),
        ("kernel(f'conv{n}d.cl')", {}, "k/conv2d.cl"),
        ("kernel('conv%dd.cl' % n)", {}, "k/conv2d.cl"),
        ("kernel('conv{}d.cl'.format(n))", {}, "k/conv2d.cl"),
        ("build('#include \"a.h\"\\nkernel void f() {}')", {}, "elsewhere/a.h"),
        ("kernel('a.cl')", {"k/a.cl": '#include "t.tbl"', "k/t.tbl": '#include "b.h"'}, "k/b.h"),
        ("kernel('a.cl')", {"k/a.cl": "#include TYPE_HEADER"}, "elsewhere/a.h"),
        ("kernel('a.cl', includes=['../far'])", {"k/a.cl": "#include <a.h>"}, "far/a.h"),
        ("kernel('a.cl')", {"k/a.cl": '#include "a.h"'.encode("utf-16")}, "far/a.h"),
        ("kernel('A.CL')", {"k/A.CL": '#include "a.h"'}, "far/a.h"),
        ("render('a.cl.j2')", {"k/a.cl.j2": '#include "a.h"'}, "far/a.h"),
        ("open('all.txt')", {"k/all.txt": "\N{BYTE ORDER MARK}my a.cl\r\n".encode()}, "far/my a.cl"),
        ("open('all.yml')", {"k/all.yml": "files:\n  - my a.cl"}, "far/my a.cl"),
        ("def broken(:", {}, "lib/a.py"),
    ],
)
def test_a_python_test_is_selected_through_what_it_uses(affected, test, others, changed):
    before = {**KERNELS, "k/test_it.py": test, changed: "old = 1", **others}
    assert picked(affected(PYTEST, before, {changed: "new = 1"})) == ["k/test_it.py"]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({}, {"docs/a.txt": "", "README.md": ""}, []),
        ({}, {"k/README.md": ""}, WHOLE),
        ({"k/test_all.py": "open('cases.txt')", "k/cases.txt": "new.cl"}, {"k/new.cl": ""}, WHOLE),
        ({}, {"k/unknown.bin": ""}, WHOLE),
        ({}, {"k/include/index.h": None}, ["k/test_fill.py"]),
        ({}, {"k/sum.cl": None, "k/add.cl": "sum", "k/test_sum.py": "kernel('add.cl')"}, ["k/test_sum.py"]),
        ({}, {"k/test_sum.py": None, "k/sum.cl": None}, ["k/test_sum.py"]),
        ({"k/test_all.py": "HERE.glob('*.cl')"}, {"k/sum.cl": ""}, ["k/test_all.py", "k/test_sum.py"]),
        ({"k/test_all.py": "os.listdir(HERE)"}, {"k/sum.cl": ""}, ["k/test_all.py", "k/test_sum.py"]),
        ({"k/test_all.py": "kernel(f'{name}.cl')"}, {"k/new.cl": ""}, WHOLE),
        ({"k/test_doc.py": '"""Unlike sum.cl."""'}, {"k/sum.cl": ""}, ["k/test_sum.py"]),
        ({"k/conftest.py": "slow = ['test_sum.py']"}, {"k/sum.cl": ""}, ["k/test_sum.py"]),
        ({"k/conftest.py": "def pytest_collect_file(): ..."}, {"k/sum.cl": ""}, WHOLE),
        (
            {"tox.ini": b"[pytest]\rpython_files =\r\n  check_*.py\n", "k/check_a.py": "f('sum.cl')"},
            {"k/sum.cl": ""},
            ["k/check_a.py"],
        ),
        (
            {"pyproject.toml": "[tool.pytest.ini_options]\npython_files = ['*.py']", "k/a.py": "f('sum.cl')"},
            {"k/sum.cl": ""},
            ["k/a.py", "k/test_sum.py"],
        ),
    ],
)
def test_a_change_selects_what_may_use_it_and_little_else(affected, before, after, expected):
    assert picked(affected(PYTEST, KERNELS | before, after)) == expected


@pytest.mark.parametrize(
    ("suite", "changed", "expected"),
    [
        (PYTEST | {"root": "."}, "README.md", []),
        (PYTEST | {"root": "."}, "unknown.bin", WHOLE),
        (PYTEST | {"root": ".", "sources": ["src/**"]}, "src/README.md", WHOLE),
        (PYTEST | {"sources": ["src/**"]}, "k/unknown.bin", []),
        (PYTEST | {"sources": ["src/**"]}, "k/test_new.py", ["k/test_new.py"]),
        (PYTEST | {"sources": ["src/**"]}, "k/sum.cl", ["k/test_sum.py"]),
        (PYTEST | {"sources": ["!*.md"]}, "k/README.md", []),
        (PYTEST | {"sources": ["!*.md"]}, "k/unknown.bin", WHOLE),
        (COMMAND | {"sources": ["src/**"]}, "misc/maybe_a_test", WHOLE),
    ],
)
def test_sources_replaces_the_root_as_the_place_where_any_file_counts(affected, suite, changed, expected):
    assert picked(affected(suite, KERNELS, {changed: "new = 1"})) == expected


@pytest.mark.parametrize(
    ("test", "others", "changed"),
    [
        ("load('cases.json')", {"k/cases.json": '[{"file": "sum.cl"}]'}, "k/sum.cl"),
        ("HERE.glob('cases/*.yml')", {"k/cases/a.yml": "base: b.ini", "k/b.ini": "k=sum.cl"}, "k/sum.cl"),
        ("run('./all.sh')", {"k/all.sh": 'for k in "$HERE"/s*.cl; do clc $k; done'}, "k/sum.cl"),
        ("run('./all.sh')", {"k/all.sh": "python3 -m pkg.cli"}, "pkg/cli.py"),
        ("run([ROOT / 'bin/tool'])", {"bin/tool": "#!/usr/bin/python3\nfrom pkg import cli"}, "pkg/cli.py"),
        ("run(['tool'])", {"pyproject.toml": "[project.scripts]\ntool = 'pkg.cli:main'"}, "pkg/cli.py"),
        ("run('tool -v')", {"setup.py": "f(console_scripts=['tool=pkg.cli:main'])"}, "pkg/cli.py"),
        ("run(f'{python} -m pkg')", {"pkg/__main__.py": "from . import cli"}, "pkg/cli.py"),
        ("run([python, '-c', 'import os; from pkg import cli'])", {}, "pkg/cli.py"),
    ],
)
def test_a_file_that_one_test_names_also_selects_its_indirect_users(affected, test, others, changed):
    before = {**KERNELS, "k/test_it.py": test, "k/test_sum.py": "import pkg.cli; f('sum.cl')", **others}
    assert picked(affected(PYTEST, before, {changed: "new = 1"})) == ["k/test_it.py", "k/test_sum.py"]


@pytest.mark.parametrize(
    ("suite", "before", "changed"),
    [
        (PYTEST, {}, "k/sub/conftest.py"),
        (PYTEST, {}, "pyproject.toml"),
        (PYTEST, {"conftest.py": "import skips"}, "ci/skips.py"),
        (PYTEST, {"k/conftest.py": "open('skips.txt')"}, "ci/skips.txt"),
        (PYTEST, {"pytest.ini": "[pytest]\naddopts = -p plug"}, "ci/plug.py"),
        (PYTEST, {"pyproject.toml": "[project.entry-points.pytest11]\na = 'a'\nb = 'ci.plug'"}, "ci/plug.py"),
        (PYTEST, {"k/conftest.py": "open('all.txt')", "k/all.txt": "a.cl"}, "src/a.cl"),
        (PYTEST | {"build": "pip install ."}, {}, "setup.py"),
        (PYTEST | {"config": ["ci/*.txt"]}, {}, "ci/flags.txt"),
        (LIT, {}, "t/lit.site.cfg.py.in"),
        (LIT, {}, "t/lit.local.cfg"),
        (CTEST, {}, "cmake/Options.cmake"),
        (COMMAND, {}, "run.sh"),
        (COMMAND, {"run.sh": '. "$HERE/ci/env.sh"', "ci/env.sh": "python3 tools/run.py"}, "tools/run.py"),
        (COMMAND | {"run": "make test"}, {"Makefile": "include ci/flags.mk"}, "ci/flags.mk"),
    ],
)
def test_test_config_runs_the_whole_suite(affected, suite, before, changed):
    found = affected(suite, KERNELS | before, {changed: "x = 1"}).suites["s"]
    assert found.selection.everything
    assert found.config_changed
    assert changed in found.whole_reason


def test_a_new_or_redefined_suite_runs_whole(repo):
    repo.commit(KERNELS)
    repo.commit({"other": ""})
    suite = Suite(**PYTEST)
    suites = {"new": suite, "same": suite, "edited": suite}
    result = find_affected(repo.change(), suites, {"same": suite, "edited": Suite(**PYTEST, timeout=1)})
    assert {name: (s.whole_reason, s.config_changed) for name, s in result.suites.items()} == {
        "new": ("the suite is new", True),
        "edited": ("the suite's definition changed", True),
    }


def test_a_kernel_that_no_test_reaches_is_called_out(affected):
    result = affected(PYTEST, KERNELS, {"k/new.cl": "", "extra/a.cu": "", "k/sum.cl": ""})
    assert result.unreached == ("extra/a.cu", "k/new.cl")
    assert result.suites["s"].whole_reason == "k/new.cl changed, and no test is known to use it"


LIBRARY = {
    **LIT_CONFIG,
    "t/a.cpp": '// RUN: cc %s %S/../src/lib.cpp\n#include "../src/lib.h"',
    "t/b.cpp": "// RUN: cc %s -llib",
    "src/lib.cpp": '#include "lib.h"',
    "src/lib.h": "",
}


@pytest.mark.parametrize("changed", ["src/lib.cpp", "src/lib.h"])
def test_library_code_that_one_test_names_may_be_linked_into_all(affected, changed):
    assert picked(affected(LIT | {"sources": ["src/**"]}, LIBRARY, {changed: "new"})) == WHOLE


def test_a_rule_accounts_for_its_files_and_for_what_they_include(affected):
    suite = LIT | {"sources": ["src/**"], "rules": [{"changed": ["src/*.cpp"], "run": ["*b.cpp"]}]}
    assert picked(affected(suite, LIBRARY, {"src/lib.h": "new"})) == ["t/a.cpp", "*b.cpp"]


@pytest.mark.parametrize(
    ("test", "changed", "selected"),
    [
        ("// RUN: cc %s \\\n// RUN:   %S/Inputs/b.cpp", "t/Inputs/b.cpp", True),
        ("// RUN: run --data=%p/Inputs", "t/Inputs/deep/d.bin", True),
        ("// RUN: cc %S/Inputs/*.cpp", "t/Inputs/b.cpp", True),
        ("// RUN: diff %t %s.expected", "t/a.cpp.expected", True),
        ("// RUN: cc %inputs/b.cpp", "t/Inputs/b.cpp", True),
        ("// RUN: cc %{top}/Inputs/b.cpp", "far/Inputs/b.cpp", True),
        ("// RUN: cc %S/../Inputs/b.cpp", "far/c.cpp", False),
        ("// RUN: cl /I%S/../x/y %s\n#include <h.h>", "x/y/h.h", True),
        ('// RUN: cat "%S/Inputs/a b.txt"', "t/Inputs/a b.txt", True),
        ("// RUN: cc -I %S/../x/y %s\n#include <h.h>", "x/y/h.h", True),
        ("// RUN: cc -I %S/../x/y %s\n#include <h.h>", "x/y/other.h", False),
        ('#if 0\n  #  include "../x/h.h"\n#endif', "x/h.h", True),
        ('\N{BYTE ORDER MARK}#include \\\r\n /* why */ "h.h"\r\n', "x/h.h", True),
        ('// #include "../x/h.h"', "x/h.h", False),
        ("#include <stdio.h>", "libc/include/stdio.h", False),
        ("#include <lib/h.h>", "lib/api/lib/h.h", True),
        ('fopen("golden.bmp")', "t/golden.bmp", True),
        ('fopen("Größe 2.bmp")', "t/Größe 2.bmp", True),
    ],
)
def test_a_lit_test_is_selected_through_its_includes_and_run_lines(affected, test, changed, selected):
    before = {**LIT_CONFIG, "t/a.cpp": test.encode(), "t/other.cpp": "// RUN: cc %s", changed: "old"}
    assert picked(affected(LIT, before, {changed: "new"})) == (["t/a.cpp"] if selected else [])


def test_a_new_header_that_shadows_another_selects_its_includers(affected):
    before = {**LIT_CONFIG, "t/x/a.cpp": '#include "h.h"', "t/y/b.cpp": '#include "h.h"', "t/y/h.h": ""}
    assert picked(affected(LIT, before | {"inc/h.h": ""}, {"t/x/h.h": ""})) == ["t/x/a.cpp"]


def test_a_local_lit_config_selects_its_folder_as_it_was_and_is(affected):
    before = {**LIT_CONFIG, "t/x/a.cpp": "", "t/x/b.test": "", "t/y/c.cpp": ""}
    result = affected(LIT, before, {"t/x/lit.local.cfg": "config.suffixes = ['.test']"})
    assert picked(result) == ["t/x/a.cpp", "t/x/b.test"]
    assert result.suites["s"].config_changed


def test_where_suffixes_are_computed_a_run_line_makes_a_test(affected):
    include = '#include "h.h"'
    before = {"t/lit.cfg": "config.suffixes = f()", "t/a.hip": f"// RUN: cc\n{include}", "t/b.cpp": include}
    assert picked(affected(LIT, before, {"t/h.h": ""})) == ["t/a.hip"]


def test_an_oversized_file_may_use_anything(affected, monkeypatch):
    monkeypatch.setattr(limits, "SOURCE_BYTES", 100)
    before = KERNELS | {"k/sum.cl": "x" * 101}
    assert picked(affected(PYTEST, before, {"k/include/index.h": ""})) == ["k/test_fill.py", "k/test_sum.py"]


def test_symlinks_are_followed(repo):
    repo.write({**LIT_CONFIG, "t/a.cpp": '#include "inc/h.h"', "t/b.cpp": "", "real/x.h": "", "far/y.h": ""})
    (repo.path / "t/inc").symlink_to("../real")
    (repo.path / "real/h.h").symlink_to("../far/y.h")
    (repo.path / "t/loop").symlink_to("loop")
    repo.commit()
    repo.commit({"far/y.h": "new"})
    assert picked(affected_by(repo.change(), LIT)) == ["t/a.cpp"]
    (repo.path / "t/more").symlink_to("../more")
    repo.commit({"more/c.cpp": ""})
    repo.commit({"more/c.cpp": "new"})
    assert picked(affected_by(repo.change(), LIT)) == WHOLE


def test_a_submodule_bump_runs_the_whole_suite(repo):
    commit = repo.commit(KERNELS)
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{commit},vendor/lib")
    repo.git("commit", "-m", "Bump")
    suites = {"s": Suite(**PYTEST)}
    assert "submodule vendor/lib" in find_affected(repo.change(), suites, suites).suites["s"].whole_reason


def test_cmake_is_given_each_changed_file_with_its_includers(affected):
    before = {"test/a.cpp": '#include "../src/a.h"', "src/a.h": '#include "b.h"', "src/b.h": ""}
    before["CMakeLists.txt"] = "add_library(lib src/lib.cpp)"
    suite = CTEST | {"rules": [{"changed": ["*.cl"], "run": ["conv*"]}]}
    after = {"src/b.h": "new", "src/lib.cpp": "", "test/data.bin": "", "docs/a.txt": "", "src/conv.cl": ""}
    selection = affected(suite, before, after).suites["s"].selection
    assert selection.traces == {"src/b.h": ("src/a.h", "test/a.cpp"), "src/lib.cpp": (), "test/data.bin": ()}
    assert (selection.globs, selection.everything) == (("conv*",), False)


@pytest.mark.parametrize(
    ("changed", "expected"),
    [("misc/x", WHOLE), ("inc/h.h", WHOLE), ("src/conv.h", ["*conv*"]), ("docs/x", [])],
)
def test_a_command_suite_runs_whole_unless_a_rule_accounts_for_the_file(affected, changed, expected):
    suite = COMMAND | {"sources": ["src/**"], "rules": [{"changed": ["src/conv*"], "run": ["*conv*"]}]}
    before = {"misc/a.cpp": '#include "../inc/h.h"\n#include "../src/conv.h"', "run.sh": "cc src/conv.h"}
    before |= {"Makefile": "all: ; python3 src/conv.py", "src/conv.py": "open('conv.h')"}
    assert picked(affected(suite, before, {changed: "new"})) == expected


def test_the_fingerprint_changes_with_what_the_suite_uses_and_nothing_else(repo):
    base = repo.commit(KERNELS | {"k/test_sum.py": "import ref", "lib/ref.py": ""})
    suites = {"s": Suite(**PYTEST)}

    def fingerprint(files):
        repo.commit(files)
        return find_affected(repo.change(base), suites, suites).suites["s"].fingerprint

    first = fingerprint({"k/fill.cl": "new"})
    assert fingerprint({"docs/a.txt": "", "lib/other.py": ""}) == first
    second = fingerprint({"lib/ref.py": "x = 1"})
    (repo.path / "k/fill.cl").chmod(0o755)
    assert len({first, second, fingerprint({})}) == 3


def test_what_an_outer_or_shared_lit_config_scans_for_is_not_test_config(affected):
    before = {
        "lit.cfg": "import outer",
        "outer.py": "open('h.h')",
        "t/lit.cfg.py": "import shared\nconfig.suffixes = ['.cpp']",
        "shared.py": "os.listdir(plugins)",
        "t/a.cpp": '#include "h.h"',
    }
    assert picked(affected(LIT, before, {"t/h.h": ""})) == ["t/a.cpp"]


def test_a_file_that_the_repository_lacks_does_not_stop_the_scan(repo):
    repo.commit(KERNELS | {"gone.txt": "x" * 100})
    repo.commit({"gone.txt": None, "large.txt": "y" * 100, "k/sum.cl": "large"})
    for path in ("large.txt", "k/sum.cl"):
        blob = repo.git("rev-parse", f"HEAD:{path}")
        (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    suites = {"s": Suite(**PYTEST)}
    assert picked(find_affected(repo.change(), suites, suites)) == ["k/test_sum.py"]
