import re

import pytest

from kernelgate.config import CONFIG_PATH
from kernelgate.config.loading import parse_config
from kernelgate.errors import KernelgateError
from kernelgate_cli.starter.writing import write_config
from tests.runner.adapters.test_lit_suite import CONFIG
from tests.support.needs import need_program
from tests.support.repos import ROOT, Repo, kernelgate, kernelgate_json

TEST = "def test_it():\n    assert True\n"


def suites_for(folder, files):
    Repo(folder).write(files)
    write_config(folder)
    return parse_config((folder / CONFIG_PATH).read_bytes()).suites


def test_a_repository_with_three_kinds_of_test_runs_as_written(tmp_path):
    need_program("ctest")
    Repo(tmp_path).commit(
        {
            "src/sums/__init__.py": "TOTAL = 3",
            "tests/unit/test_sums.py": "import sums\ndef test_total():\n    assert sums.TOTAL == 3\n",
            "e2e/lit.cfg": CONFIG.replace('.t"', '.cl"'),
            "e2e/a.cl": '// RUN: true\n#include "sums/sum.h"',
            "include/sums/sum.h": "",
            "CMakeLists.txt": "project(p NONE)\r\nINCLUDE (CTest)\r\nadd_subdirectory(checks)",
            "checks/CMakeLists.txt": "\ufeffADD_TEST(NAME smoke COMMAND true)",
            "third_party/dep/tests/test_dep.py": TEST,
        }
    )
    done = kernelgate("init", "-C", tmp_path / "tests")
    assert done.returncode == 0, done.stderr
    assert "Add `/build/` to .gitignore" in done.stdout
    lit = parse_config((tmp_path / CONFIG_PATH).read_bytes()).suites["lit"]
    assert (lit.include_dirs, lit.sources) == (("include",), ("/e2e/", "/include/"))
    outcome = kernelgate_json("test", "-C", tmp_path)
    assert {(result["suite"], result["id"], result["status"]) for result in outcome["results"]} == {
        ("pytest", "tests/unit/test_sums.py::test_total", "passed"),
        ("lit", "e2e/a.cl", "passed"),
        ("ctest", "smoke", "passed"),
    }


def test_a_compiled_package_is_not_shadowed_and_the_user_is_told_what_that_leaves_untested(tmp_path):
    files = {"pyproject.toml": 'build-backend = "scikit_build_core.build"', "pkg/__init__.py": ""}
    Repo(tmp_path).write({**files, "test/test_a.py": TEST, "CMakeLists.txt": "project(p)"})
    assert "import the installed copy" in "".join(write_config(tmp_path))
    written = (tmp_path / CONFIG_PATH).read_text()
    assert [(s.root, s.args) for s in parse_config(written.encode()).suites.values()] == [("test", ())]
    switched_on = re.sub(r"^( *)# (?=[a-z]+: | )|^( *)# (?=[a-z]+:$)", r"\1\2", written, flags=re.M)
    config = parse_config(switched_on.encode())
    assert config.suites["pytest"].python == ".venv/bin/python"
    assert list(config.suites["pytest"].variants) == ["default", "debug"]
    assert list(config.devices) == ["a100"]


@pytest.mark.parametrize(
    "settings",
    [
        {"pyproject.toml": '[tool.pytest.ini_options]\ntestpaths = ["./a/"]'},
        {"setup.cfg": "[tool:pytest]\r\ntestpaths =\r\n    a\r\n"},
    ],
)
def test_pytests_own_testpaths_choose_the_root(tmp_path, settings):
    suites = suites_for(tmp_path, {"a/test_a.py": TEST, "b/test_b.py": TEST, **settings})
    assert [suite.root for suite in suites.values()] == ["a"]


def test_a_generated_lit_config_is_run_from_the_build_and_odd_folder_names_stay_text(tmp_path):
    root = 'my: "tests" #1'
    files = dict.fromkeys(("CMakeLists.txt", f"{root}/lit.cfg.py", f"{root}/lit.site.cfg.py.in"), "")
    suite = suites_for(tmp_path, files)["lit"]
    assert (suite.root, suite.build_dir, suite.configure) == (root, f"build/{root}", "cmake -S . -B build")


def test_a_folder_without_git_gets_a_config_which_is_never_overwritten(tmp_path):
    with pytest.raises(KernelgateError, match="type: command"):
        write_config(tmp_path)
    (tmp_path / "test_a.py").write_text(TEST)
    assert "git init" in "".join(write_config(tmp_path))
    (tmp_path / CONFIG_PATH).write_text("mine")
    with pytest.raises(KernelgateError, match="already exists"):
        write_config(tmp_path)
    assert (tmp_path / CONFIG_PATH).read_text() == "mine"


@pytest.mark.parametrize("kind", ["lit", "ctest", "pytest"])
def test_the_worked_configs_are_valid(kind):
    config = parse_config((ROOT / "config" / f"{kind}.yml").read_bytes())
    assert {suite.type for suite in config.suites.values()} == {kind}
    assert all(device in config.device_rules for suite in config.suites.values() for device in suite.devices)
