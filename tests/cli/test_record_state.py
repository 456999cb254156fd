"""Recorded selection where tests share state, each case checked against plain pytest."""

import gzip
import re
import shutil
import subprocess
import sys

import pytest

from kernelgate.config import CONFIG_PATH
from kernelgate.config.loading import config_at
from kernelgate.model.recording import Recording
from kernelgate.selection.find import find_affected
from tests.support.repos import Repo, kernelgate_json

ARGS = ["-o", "pythonpath=. site-packages", "--doctest-modules"]
CONFIG = f"suites:\n  s: {{type: pytest, root: t, sources: [/pkg/, /t/], args: {ARGS}}}\n"
INSTALLED = """
_kept = {}
def once(key, make):
    if key not in _kept:
        _kept[key] = make()
    return _kept[key]
"""
LIBRARY = """
import functools, os, pathlib, sqlite3, jinja2, keeper
def for_package(): return 201
def kept(): return keeper.once("k", for_package)
def for_jinja(name): return "202"
ENGINE = jinja2.Environment(loader=jinja2.FunctionLoader(for_jinja))
def for_old_file(): return 203
def on_disk():
    if not (file := pathlib.Path(os.environ["STORE"], "cache")).exists():
        file.write_text(str(for_old_file()))
    return file.read_text()
@functools.cache
def for_doctest(): return 204
TABLE = bytearray(2)
def for_table(): return 205
def looked_up():
    TABLE[0] = TABLE[0] or for_table() % 256
    return TABLE[0]
def close(): assert 206 < 250
MODES = []
def after_mode(): return len(MODES) * 207 < 250
FLAGS = []
def before_flags(): return 208 < 250
DATABASE = sqlite3.connect(":memory:")
def for_database(): return 209
def stored():
    DATABASE.execute("create table if not exists t (v)")
    if not DATABASE.execute("select v from t").fetchall():
        DATABASE.execute("insert into t values (?)", [for_database()])
    return DATABASE.execute("select v from t").fetchone()[0]
def configure():
    if 210 < 250: os.environ["READY"] = "1"
def alone(): return 211
def largest(values): return sorted(values)[-1]
def smallest(values): return sorted(values)[0]
"""
TESTS = """
import os, pytest, pkg
def test_package_1(): assert pkg.kept()
def test_package_2(): assert pkg.kept() == 201
def test_jinja_1(): assert pkg.ENGINE.get_template("a")
def test_jinja_2(): assert pkg.ENGINE.get_template("a").render() == "202"
def test_old_file(): assert pkg.on_disk() == "203"
def test_doctest_1(): assert pkg.for_doctest()
def test_table_1(): assert pkg.looked_up()
def test_table_2(): assert pkg.looked_up() == 205
class TestTeardown:
    @pytest.fixture(scope="class")
    def opened(self):
        yield
        pkg.close()
    def test_teardown_1(self, opened): pass
    def test_teardown_2(self): pass
def test_mode_1(): pkg.MODES.append(1)
def test_mode_2(): assert pkg.after_mode()
def test_flags_1(): pkg.FLAGS.append(1)
def test_flags_2(): assert pkg.before_flags()
def test_database_1(): assert pkg.stored()
def test_database_2(): assert pkg.stored() == 209
def test_alone(): assert pkg.alone() == 211
"""
MUTATING = """
import pytest, pkg
VALUES = [2, 1]
@pytest.fixture(scope="module")
def values(): return [2, 1]
def test_fixture_1(values): assert pkg.largest(values) == 2
def test_fixture_2(values): assert values == [2, 1]
def test_variable_1(): assert pkg.smallest(VALUES) == 1
def test_variable_2(): assert VALUES == [2, 1]
"""
LAST = """
import os, pkg
def test_environ_1(): pkg.configure()
def test_environ_2(): assert os.environ.get("READY")
"""
FILES = {
    CONFIG_PATH: CONFIG,
    ".gitignore": "__pycache__\n.pytest_cache\n",
    "site-packages/keeper.py": INSTALLED,
    "pkg/__init__.py": LIBRARY,
    "t/test_a.py": TESTS,
    "t/test_doctest_2.py": '"""\n>>> import pkg\n>>> pkg.for_doctest()\n204\n"""\n',
    "t/test_y.py": MUTATING,
    "t/test_z.py": LAST,
}
# A fault, and the name of the two tests that it takes to notice it.
FAULTS = {
    ("201", "301"): "package",
    ("202", "302"): "jinja",
    ("204", "304"): "doctest",
    ("205", "305"): "table",
    ("206", "306"): "teardown",
    ("207", "307"): "mode",
    ("208 < 250", "not FLAGS"): "flags",
    ("209", "309"): "database",
    ("210", "310"): "environ",
}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    (folder / "cache").write_text("203")
    repo, env = Repo(folder / "project"), {"XDG_CACHE_HOME": str(folder / "records"), "STORE": str(folder)}
    repo.commit(FILES)
    (kept,) = kernelgate_json("record", "-C", repo.path, env=env)["records"]
    assert (kept["tests"], kept["failing"]) == (24, 0)
    with gzip.open(kept["file"]) as file:
        return repo, env, Recording.model_validate_json(file.read())


@pytest.fixture
def project(recorded, tmp_path):
    return Repo(shutil.copytree(recorded[0].path, tmp_path / "project"))


def edit(repo, old, new):
    file = repo.path / "pkg/__init__.py"
    file.write_text(file.read_text().replace(old, new))


def picked(repo, recording, old, new):
    """Return the reason for each test that an edit selects."""
    edit(repo, old, new)
    repo.commit()
    suites = config_at(repo.tree()).suites
    (found,) = find_affected(repo.change("HEAD^"), suites, suites, [recording]).suites["s"].narrowed
    repo.git("reset", "-q", "--hard", "HEAD^")
    return {re.findall(r"\btest_(\w+)", test.id)[-1]: test.reason for test in found.tests}


def test_plain_pytest_notices_each_fault_in_the_second_test(project, tmp_path):
    for fault in (*FAULTS, ("203", "303")):
        edit(project, *fault)
    argv = [sys.executable, "-B", "-m", "pytest", "-q", "--tb=no", *ARGS, "t"]
    run = subprocess.run(argv, cwd=project.path, env={"STORE": str(tmp_path)}, capture_output=True, text=True)
    failed = set(re.findall(r"(?:FAILED|ERROR) \S+\btest_(\w+)", run.stdout))
    assert failed == {"old_file", *(f"{name}_2" for name in FAULTS.values())}


def test_a_fault_selects_both_tests_that_it_takes_to_notice_it(recorded, project):
    # Nothing says what made a file from before the recording, so its reader always runs.
    assert {name: set(picked(project, recorded[2], *fault)) for fault, name in FAULTS.items()} == {
        name: {f"{name}_1", f"{name}_2", "old_file"} for name in FAULTS.values()
    }
    assert set(picked(project, recorded[2], "211", "311")) == {"alone", "old_file"}


def test_a_test_that_only_shares_state_is_not_said_to_execute_the_change(recorded, project):
    reason = picked(project, recorded[2], "210", "310")["environ_2"]
    assert reason.endswith(", or shares state with a test that does")
    assert "shares" not in picked(project, recorded[2], "211", "311")["alone"]


@pytest.mark.parametrize(
    ("name", "index"), [("fixture", "[-1]"), pytest.param("variable", "[0]", marks=pytest.mark.slow)]
)
def test_a_function_that_begins_to_change_its_argument_fails_a_spared_test(recorded, project, name, index):
    edit(project, f"sorted(values){index}", f"values.sort() or values{index}")
    report = kernelgate_json("test", "--base", "HEAD", "-C", project.path, env=recorded[1], exit_code=1)
    assert [r["id"] for r in report["results"] if r["status"] == "failed"] == [f"t/test_y.py::test_{name}_2"]


def test_state_that_the_base_leaves_too_costs_no_saving(recorded, project):
    edit(project, "207", "206")
    report = kernelgate_json("test", "--base", "HEAD", "-C", project.path, env=recorded[1])
    assert {r["id"].rpartition("test_")[2] for r in report["results"]} == {"mode_1", "mode_2", "old_file"}


def test_the_test_that_first_loads_pyopencl_is_not_tied_to_the_others(repo, tmp_path):
    files = {CONFIG_PATH: "suites:\n  s: {type: pytest, root: t}\n"}
    for name in ("first", "second"):
        files[f"t/{name}.cl"] = f"kernel void {name}() {{ int x = 1; }}\n"
        files[f"t/test_{name}.py"] = f'def test_it(kernel): kernel("{name}.cl", "{name}")(1)\n'
    repo.commit(files)
    (kept,) = kernelgate_json("record", "-C", repo.path, env={"XDG_CACHE_HOME": str(tmp_path)})["records"]
    with gzip.open(kept["file"]) as file:
        recording = Recording.model_validate_json(file.read())

    for name in ("first", "second"):
        repo.commit({f"t/{name}.cl": f"kernel void {name}() {{ int x = 2; }}\n"})
        suites = config_at(repo.tree()).suites
        (found,) = find_affected(repo.change("HEAD^"), suites, suites, [recording]).suites["s"].narrowed
        assert [test.id for test in found.tests] == [f"t/test_{name}.py::test_it"]
        repo.git("reset", "-q", "--hard", "HEAD^")
