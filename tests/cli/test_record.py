"""`kernelgate record`, and selection from what it keeps, on a project that is full of traps."""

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
from tests.support.repos import Repo, kernelgate, kernelgate_json

CONFIG = "suites:\n  s: {type: pytest, root: t, sources: [/pkg/, /t/], args: [-o, pythonpath=.]}\n"
LIBRARY = '''
import functools, os
WIDTH = 100
def plain(): return 101
def under_cache(): return 102
@functools.cache
def cached(): return under_cache()
_memo = {}
def under_memo(): return 103
def memo():
    if "x" not in _memo:
        _memo["x"] = under_memo()
    return _memo["x"]
class Lazy:
    @functools.cached_property
    def value(self): return 104
    def own(self): return 105
SINGLETON = Lazy()
def for_fixture(): return 106
def on_lazy_import(): return 107
def in_thread(): return 108
def in_child(): return 109
def in_fork(): return 110
def generated():
    yield 111
def default(x=112): return x
def documented():
    """113"""
def for_disk(): return 114
def in_isolated_child(): return 115
def in_pool(): return 116
def after_skip(): return 117
def by_variable(): return 118 if os.environ.get("FAST_PATH") else plain()
class InFixture:
    @functools.cached_property
    def value(self): return 119
def under_coverage(): return 120
def unused(): return 121
def cases(): return [1, 2]
'''
TESTS = """
import inspect, multiprocessing, os, pathlib, subprocess, sys, threading, pytest, pkg
HERE = pathlib.Path(__file__).parent
@pytest.fixture(scope="session")
def shared(): return pkg.for_fixture()
@pytest.fixture(scope="module")
def holder(): return pkg.InFixture()
def on_disk(tmp_path):
    if not (file := tmp_path.parent / "cache").exists():
        file.write_text(str(pkg.for_disk()))
    return file.read_text()
def python(*options, code):
    return int(subprocess.check_output([sys.executable, *options, "-c", code]))
def test_plain(): assert pkg.plain() == 101
def test_cached_1(): assert pkg.cached()
def test_cached_2(): assert pkg.cached() == 102
def test_memo_1(): assert pkg.memo()
def test_memo_2(): assert pkg.memo() == 103
def test_singleton_1(): assert pkg.SINGLETON.value
def test_singleton_2(): assert pkg.SINGLETON.value == 104
def test_method(): assert pkg.Lazy().own() == 105
def test_fixture_1(shared): assert shared
def test_fixture_2(request): assert request.getfixturevalue("shared") == 106
def test_holder_1(holder): assert holder.value
def test_holder_2(holder): assert holder.value == 119
def test_lazy_1(): import pkg.lazy
def test_lazy_2():
    from pkg.lazy import VALUE
    assert VALUE == 107
def test_thread():
    found = []
    thread = threading.Thread(target=lambda: found.append(pkg.in_thread()))
    thread.start(); thread.join()
    assert found == [108]
def test_child(): assert python(code="import pkg; print(pkg.in_child())") == 109
def test_fork():
    if not (child := os.fork()):
        os._exit(pkg.in_fork() % 256)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 110
def test_generator(): assert list(pkg.generated()) == [111]
def test_default(): assert pkg.default() == 112
def test_docstring(): assert pkg.documented.__doc__ == "113"
def test_constant(): assert pkg.WIDTH == 100
def test_disk_1(tmp_path): assert on_disk(tmp_path)
def test_disk_2(tmp_path): assert on_disk(tmp_path) == "114"
def test_source_1():
    from pkg import source
    assert inspect.getsource(source.kernel)
def test_source_2():
    from pkg import source
    assert "122" in inspect.getsource(source.kernel)
def test_exec():
    names = {}
    exec((HERE.parent / "pkg/script.py").read_text(), names)
    assert names["f"]() == 123
def test_variable(): assert pkg.by_variable() in (101, 118)
@pytest.mark.parametrize("case", pkg.cases())
def test_cases(case): pass
"""
SHARING = """
import concurrent.futures, pytest, pkg
@pytest.fixture(scope="module")
def pool():
    with concurrent.futures.ProcessPoolExecutor(1) as pool:
        yield pool
def test_pool_1(pool): assert pool.submit(pkg.in_pool).result()
def test_pool_2(pool): assert pool.submit(pkg.in_pool).result() == 116
"""
ODD = """
import os, subprocess, sys, pytest, pkg
def test_isolated():
    code = "import sys; sys.path.append('.'); import pkg; print(pkg.in_isolated_child())"
    assert int(subprocess.check_output([sys.executable, "-IB", "-c", code])) == 115
def test_skipped():
    if not os.path.exists("/" + "nowhere"):
        pytest.skip("absent")
    assert pkg.after_skip() == 117
def test_traced():
    sys.settrace(lambda *_: None)
    assert pkg.under_coverage() == 120
"""
FILES = {
    CONFIG_PATH: CONFIG,
    ".gitignore": "__pycache__\n.pytest_cache\n",
    "pkg/__init__.py": LIBRARY,
    "pkg/lazy.py": "import pkg\nVALUE = pkg.on_lazy_import()\n",
    "pkg/source.py": "def kernel():\n    pass  # 122\n",
    "pkg/script.py": "def f(): return 123\n",
    "t/test_a.py": TESTS,
    "t/test_b.py": SHARING,
    "t/test_c.py": ODD,
}
ALWAYS = {"isolated", "skipped"}
STATIC = None
# The number that a fault replaces, the test that notices, and the tests that the record picks.
FAULTS = {
    100: ("constant", STATIC),
    101: ("plain", {"plain", "variable"}),
    102: ("cached_2", {"cached_1", "cached_2"}),
    103: ("memo_2", {"memo_1", "memo_2"}),
    104: ("singleton_2", {"singleton_1", "singleton_2"}),
    105: ("method", {"method"}),
    106: ("fixture_2", {"fixture_1", "fixture_2"}),
    107: ("lazy_2", STATIC),
    108: ("thread", {"thread"}),
    109: ("child", {"child"}),
    110: ("fork", {"fork"}),
    111: ("generator", {"generator"}),
    112: ("default", STATIC),
    113: ("docstring", STATIC),
    114: ("disk_2", {"disk_1", "disk_2"}),
    115: ("isolated", set()),
    116: ("pool_2", STATIC),
    119: ("holder_2", {"holder_1", "holder_2"}),
    120: ("traced", {"traced"}),
    122: ("source_2", {"source_1", "source_2"}),
    123: ("exec", STATIC),
}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    repo, env = Repo(folder / "project"), {"XDG_CACHE_HOME": str(folder / "cache")}
    repo.commit(FILES)
    repo.write({"pkg/__init__.py": "raise SystemExit('the work tree is not HEAD')"})
    (kept,) = kernelgate_json("record", "-C", repo.path, env=env)["records"]
    repo.git("checkout", "-q", ".")
    assert (kept["tests"], kept["failing"]) == (34, 0)
    with gzip.open(kept["file"]) as file:
        return repo, env, Recording.model_validate_json(file.read())


@pytest.fixture
def project(recorded, tmp_path):
    return Repo(shutil.copytree(recorded[0].path, tmp_path / "project"))


def edit(repo, old, new):
    for file in (repo.path / "pkg").glob("*.py"):
        file.write_text(file.read_text().replace(str(old), str(new)))


def picked(repo, recording, base="HEAD^"):
    """Return the short names of the tests that are left, or STATIC if their files are selected whole."""
    suites = config_at(repo.tree()).suites
    found = find_affected(repo.change(base), suites, suites, [recording]).suites["s"]
    ids = [test.id for each in found.narrowed for test in each.tests]
    if not found.narrowed or "t/test_a.py" in ids:
        return STATIC
    return {test.partition("::test_")[2] for test in ids}


def test_plain_pytest_notices_each_fault_where_the_table_says(project):
    for number in FAULTS:
        edit(project, number, number + 100)
    argv = [sys.executable, "-B", "-m", "pytest", "-q", "--tb=no", "-o", "pythonpath=.", "t"]
    output = subprocess.run(argv, cwd=project.path, capture_output=True, text=True).stdout
    assert set(re.findall(r"FAILED \S+::test_(\w+)", output)) >= {test for test, _ in FAULTS.values()}


def test_a_fault_selects_the_tests_that_rely_on_it_and_no_others(recorded, project):
    found = {}
    for number in FAULTS:
        edit(project, number, number + 100)
        project.commit()
        found[number] = picked(project, recorded[2])
        project.git("reset", "-q", "--hard", "HEAD^")
    # A fork is taken to read every variable, so it runs with each earlier test that changes one.
    forked = {"fork", "cached_1", "memo_1", "singleton_1", "holder_1"}
    for number, (_, tests) in FAULTS.items():
        if tests is STATIC:
            assert found[number] is STATIC, number
        else:
            assert tests <= found[number] - ALWAYS <= tests | (forked if tests & forked else set()), number
    assert found[115] == ALWAYS


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("def unused()", "def renamed()"),
        ("    def own(", "    def __bool__(self): return False\n    def own("),
        ("def plain", "@functools.cache\ndef plain"),
        ("return 121", "yield 121"),
        ("return 121", "nonlocal nothing"),
        ("[1, 2]", "[1]"),
    ],
)
def test_what_a_record_cannot_vouch_for_is_selected_by_the_text(recorded, project, old, new):
    edit(project, old, new)
    project.commit()
    assert picked(project, recorded[2]) is STATIC


def test_comments_and_formatting_select_only_what_could_not_be_watched(recorded, project):
    text = "# Why.\n" + LIBRARY.replace("def plain(): return 101", "def plain( ):\n  return (101)  # Odd.")
    project.commit({"pkg/__init__.py": text.replace("\n", "\r\n").encode("utf-8-sig")})
    assert picked(project, recorded[2]) == {"isolated"}


def test_a_record_older_than_the_base_also_selects_what_changed_since(recorded, project):
    edit(project, "return 108", "return Lazy().own() + 3")
    project.commit()
    edit(project, 105, 205)
    project.commit()
    assert picked(project, recorded[2]) - ALWAYS == {"method", "thread"}


def test_affected_and_test_run_the_picks_and_say_what_was_saved(recorded, project):
    edit(project, 105, 205)
    options = ("--base", "HEAD", "-C", project.path)
    listed = kernelgate("affected", *options, env=recorded[1]).stdout
    assert "  t/test_a.py::test_method: executes `Lazy.own`\n" in listed
    assert re.search(r"the record of \w{7} saves 31 tests and [\d.]+ s of device time", listed)

    report = kernelgate_json("test", *options, env=recorded[1], exit_code=1)
    assert {r["id"].partition("::test_")[2]: r["status"] for r in report["results"]} == {
        "method": "failed",
        "isolated": "passed",
        "skipped": "skipped",
    }
    assert any("a record saved 31 tests" in note for note in report["notes"])


def test_a_record_from_another_environment_gives_way_to_static_selection(recorded, project):
    edit(project, 118, 218)
    env = recorded[1] | {"FAST_PATH": "1"}
    report = kernelgate_json("test", "--base", "HEAD", "-C", project.path, env=env, exit_code=1)
    assert len(report["results"]) == 34
    assert any("static, as its record is from another environment ($FAST_PATH)" in n for n in report["notes"])


def test_a_change_that_no_test_executes_passes_and_a_lost_test_still_blocks(repo, tmp_path):
    env = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    tests = """
        import pkg, pytest
        def test_one(): assert pkg.one() == 1
        def test_two():
            if not pkg.has_two(): pytest.skip("no two")
        def test_off(): pytest.skip("never")
    """
    library = "def one(): return 1\ndef has_two(): return True\ndef unused(): return 3\n"
    repo.commit(
        {CONFIG_PATH: CONFIG, ".gitignore": "__pycache__", "pkg/__init__.py": library, "t/test_a.py": tests}
    )
    assert "recorded 3 tests" in kernelgate("record", "-C", repo.path, env=env).stdout

    edit(repo, 3, 4)
    report = kernelgate_json("test", "--base", "HEAD", "-C", repo.path, env=env)
    assert [result["id"] for result in report["results"]] == ["t/test_a.py::test_off"]
    edit(repo, True, False)
    report = kernelgate_json("test", "--base", "HEAD", "-C", repo.path, env=env, exit_code=1)
    assert report["lost"] == ["t/test_a.py::test_two"]
