"""The `setup` and `build` that init writes, run by a shell with pip and a package index on loopback."""

import os
import shutil
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from tests.cli.test_init import TEST, suites_for

BACKEND = """
import os, zipfile
def build_editable(folder, *_, **__):
    with zipfile.ZipFile(f"{folder}/sums-7-py3-none-any.whl", "w") as wheel:
        wheel.writestr("sums.pth", os.path.abspath("src"))
        wheel.writestr("sums-7.dist-info/METADATA", "Metadata-Version: 2.1\\nName: sums\\nVersion: 7\\n")
        wheel.writestr("sums-7.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr("sums-7.dist-info/RECORD", "")
    return "sums-7-py3-none-any.whl"
"""
PYPROJECT = """
[project]
name = "sums"
version = "7"
dependencies = ["core", "never; python_version < '3'"]
optional-dependencies = {test = ["Sums[inner]"], inner = ["inner"], docs = ["never"]}
[dependency-groups]
test = [{include-group = "more"}]
more = ["grouped"]
[build-system]
requires = ["backend"]
build-backend = "backend"
"""
SERVED = {"backend", "core", "grouped", "inner", "later", "listed", "pytest"}


@pytest.fixture
def index(tmp_path):
    for name in SERVED:
        (tmp_path / "index" / name).mkdir(parents=True)
        with zipfile.ZipFile(tmp_path / "index" / name / f"{name}-1-py3-none-any.whl", "w") as wheel:
            wheel.writestr(f"{name}.py", BACKEND * (name == "backend"))
            wheel.writestr(
                f"{name}-1.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n"
            )
            wheel.writestr(f"{name}-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
            wheel.writestr(f"{name}-1.dist-info/RECORD", "")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "index")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.slow
def test_setup_installs_what_its_inputs_declare_and_the_build_adds_the_checkout(tmp_path, index):
    project, inputs, env = (tmp_path / name for name in ("my project", "inputs", "the env"))
    files = {
        "pyproject.toml": PYPROJECT,
        "requirements-test.txt": "-e .[test]\r\n-r pins/base.txt\r\n",
        "pins/base.txt": "listed\n",
        "docs/requirements.txt": "never\n",
        "src/sums/__init__.py": "from importlib.metadata import version\nVERSION = version('sums')\n",
        "tests/test_a.py": TEST,
    }
    suite = suites_for(project, files)["pytest"]
    (project / "pyproject.toml").write_text(PYPROJECT.replace('"core"', '"core", "later"'))
    for path in suite.setup.inputs:
        (inputs / path[1:]).parent.mkdir(exist_ok=True)
        shutil.copy(project / path[1:], inputs / path[1:])
    variables = {
        "PATH": f"{Path(sys.executable).parent}:{os.defpath}",
        "KERNELGATE_ENV": str(env),
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_INDEX_URL": index,
        "PIP_NO_CACHE_DIR": "1",
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    }
    run = partial(subprocess.check_output, env=variables, text=True)

    run(suite.setup.run, shell=True, cwd=inputs)
    run(suite.build, shell=True, cwd=project)

    installed = {path.name.partition("-")[0] for path in env.glob("lib/*/site-packages/*.dist-info")}
    assert installed - {"pip", "setuptools"} == SERVED
    seen = run([project / suite.python, "-c", "import later, sums; print(sums.VERSION, sums.__file__)"])
    assert seen == f"7 {project}/src/sums/__init__.py\n"


@pytest.mark.parametrize(
    ("files", "command", "inputs"),
    [
        ({"uv.lock": ""}, "--no-install-workspace --extra test --group test", ["uv.lock"]),
        ({"poetry.lock": ""}, "--no-root --compile --extras test --with test", ["poetry.lock"]),
        ({"pdm.lock": ""}, "--no-self --group test", ["pdm.lock"]),
        ({"environment.yml": ""}, "--file environment.yml", ["environment.yml"]),
    ],
)
def test_a_lock_or_environment_file_chooses_the_tool_and_is_an_input(tmp_path, files, command, inputs):
    files = {**files, "pyproject.toml": PYPROJECT, "src/sums/__init__.py": "", "tests/test_a.py": TEST}
    suite = suites_for(tmp_path, files)["pytest"]
    assert command in suite.setup.run
    assert {path[1:] for path in suite.setup.inputs} == {"pyproject.toml", *inputs}
    assert (suite.build, suite.args) == (None, ("-o", "pythonpath=src"))


def test_a_project_in_a_folder_is_set_up_there_and_a_workspace_as_a_whole(tmp_path):
    member = {"pyproject.toml": '[project]\nname="a"', "src/a/__init__.py": "", "tests/test_a.py": TEST}
    files = {f"packages/a/{path}": text for path, text in member.items()}
    alone = suites_for(tmp_path / "alone", files)["pytest"]
    assert "\ncd ./packages/a\n" in alone.setup.run
    workspace = {"pyproject.toml": '[tool.uv.workspace]\nmembers=["packages/*"]'}
    whole = suites_for(tmp_path / "whole", files | workspace)["pytest"]
    assert "--all-packages" in whole.setup.run
    for suite in (alone, whole):
        assert "/packages/a/pyproject.toml" in suite.setup.inputs
        assert suite.args == ("-o", "pythonpath=packages/a/src")
