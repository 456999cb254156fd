import re
import subprocess
import sys

import pytest

from kernelgate.config import CONFIG_PATH
from kernelgate.config.loading import parse_config
from kernelgate.errors import KernelgateError
from kernelgate_cli.starter.writing import write_files
from tests.runner.adapters.test_lit_suite import CONFIG
from tests.support.needs import need_program
from tests.support.repos import ROOT, Repo, kernelgate, kernelgate_json

TEST = "def test_it():\n    assert True\n"
FOLDERS = {"test": "a", "proto-tests": "old", "build": "b"}


def suites_for(folder, files):
    Repo(folder).write(files)
    write_files(folder)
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
    assert parse_config((tmp_path / CONFIG_PATH).read_bytes()).suites["ctest"].build_on == "linux"
    outcome = kernelgate_json("test", "-C", tmp_path)
    assert {(result["suite"], result["id"], result["status"]) for result in outcome["results"]} == {
        ("pytest", "tests/unit/test_sums.py::test_total", "passed"),
        ("lit", "e2e/a.cl", "passed"),
        ("ctest", "smoke", "passed"),
    }


def test_the_commented_examples_are_valid_when_switched_on(tmp_path):
    suites_for(tmp_path, {"test/test_a.py": TEST})
    written = (tmp_path / CONFIG_PATH).read_text()
    switched_on = re.sub(r"^( *)# (?=[a-z_]+: | )|^( *)# (?=[a-z]+:$)", r"\1\2", written, flags=re.M)
    config = parse_config(switched_on.encode())
    assert config.suites["pytest"].setup.inputs == ("/requirements.txt",)
    assert list(config.suites["pytest"].variants) == ["default", "debug"]
    assert list(config.devices) == ["a100"]


@pytest.mark.parametrize(
    "settings",
    [
        {"pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-q --ignore=proto-tests --ignore build"'},
        {"setup.cfg": "[tool:pytest]\r\nnorecursedirs =\r\n  proto*\r\n  build\r\n"},
        {
            "pytest.ini": "[pytest]\naddopts = --ignore-glob=*_old.py",
            "tox.ini": "[pytest]\ntestpaths = build",
        },
        {"conftest.py": 'collect_ignore = [\n  # "test",\n  "proto-tests",\n]'},
        {"pytest.ini": "[pytest]\nnorecursedirs = test"},
    ],
)
def test_the_suites_are_the_folders_in_which_plain_pytest_finds_tests(tmp_path, settings):
    files = {f"{folder}/test_{name}.py": TEST for folder, name in FOLDERS.items()}
    suites = suites_for(tmp_path, files | settings)
    plain = subprocess.run(
        [sys.executable, "-m", "pytest", "--collect-only", "--verbosity=-1"],
        cwd=tmp_path,
        env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert {suite.root for suite in suites.values()} == set(re.findall(r"^(.*)/test_", plain.stdout, re.M))


def test_a_config_that_git_ignores_is_seen_by_the_other_commands(tmp_path):
    repo = Repo(tmp_path)
    repo.commit({".gitignore": ".*\n", "test/test_a.py": TEST})
    assert "git ignores" in "".join(write_files(tmp_path))
    assert kernelgate("check-config", "-C", tmp_path).returncode == 0
    repo.git("reset")
    assert "git add --force" in kernelgate("check-config", "-C", tmp_path).stderr
    with pytest.raises(KernelgateError, match="git add --force"):
        write_files(tmp_path)


def test_the_bindings_of_a_cmake_library_are_named_and_left_out(tmp_path):
    cmake = {"CMakeLists.txt": "enable_testing()\nadd_test(NAME a COMMAND true)"}
    Repo(tmp_path).write({**cmake, "py/setup.py": "setup(ext_modules=[])", "py/test/test_a.py": TEST})
    assert "Left out py/test" in "".join(write_files(tmp_path))
    assert list(parse_config((tmp_path / CONFIG_PATH).read_bytes()).suites) == ["ctest"]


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


def test_tests_behind_a_cmake_option_are_switched_on(tmp_path):
    need_program("ctest")
    lines = (
        "project(p NONE)",
        'option(P_BUILD_TESTS "" OFF)',
        'option(P_SLOW_TESTS "" OFF)',
        "if(P_BUILD_TESTS AND NOT P_SLOW_TESTS)",
        "enable_testing()",
        "add_test(NAME smoke COMMAND true)",
        "endif()",
    )
    Repo(tmp_path).commit({"CMakeLists.txt": "\n".join(lines)})
    write_files(tmp_path)
    results = kernelgate_json("test", "-C", tmp_path)["results"]
    assert [(result["id"], result["status"]) for result in results] == [("smoke", "passed")]


def test_a_generated_lit_config_is_run_from_the_build_and_odd_folder_names_stay_text(tmp_path):
    root = 'my: "tests" #1'
    files = dict.fromkeys(("CMakeLists.txt", f"{root}/lit.cfg.py", f"{root}/lit.site.cfg.py.in"), "")
    suite = suites_for(tmp_path, files)["lit"]
    assert (suite.root, suite.build_dir, suite.configure) == (root, f"build/{root}", "cmake -S . -B build")


def test_a_folder_without_git_gets_a_config_which_is_never_overwritten(tmp_path):
    with pytest.raises(KernelgateError, match="type: command"):
        write_files(tmp_path)
    (tmp_path / "test_a.py").write_text(TEST)
    assert "git init" in "".join(write_files(tmp_path))
    (tmp_path / CONFIG_PATH).write_text("mine")
    with pytest.raises(KernelgateError, match="already exists"):
        write_files(tmp_path)
    assert (tmp_path / CONFIG_PATH).read_text() == "mine"


@pytest.mark.parametrize("kind", ["lit", "ctest", "pytest"])
def test_the_worked_configs_are_valid(kind):
    config = parse_config((ROOT / "config" / f"{kind}.yml").read_bytes())
    assert {suite.type for suite in config.suites.values()} == {kind}
    assert all(device in config.device_rules for suite in config.suites.values() for device in suite.devices)
