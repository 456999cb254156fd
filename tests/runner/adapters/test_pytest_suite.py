import os
import subprocess
import sys
import venv
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

from kernelgate import limits
from kernelgate.config.models import Suite, Variant
from kernelgate.model.jobs import Device
from kernelgate.model.results import ListedTest
from kernelgate_runner.adapters import pytest_suite
from kernelgate_runner.adapters.base import SuiteError, Workspace
from kernelgate_runner.adapters.pytest_worker import WorkerProcess
from kernelgate_runner.environments.base import Checkout, LocalDevice
from kernelgate_runner.environments.sandbox import Folders, Sandbox
from kernelgate_runner.processes.launcher import Launcher
from kernelgate_runner.settings import RunnerSettings
from tests.support.needs import need_program
from tests.support.suites import BARE_PYTEST

DEVICE = LocalDevice(Device(id="d", name="d", driver="pocl", driver_version="1", features=("cpu", "pocl")))
PASSES = "def test_ok(): pass\n"


@pytest.fixture
async def adapter(repo, tmp_path):
    made = []

    def make(files, *, launcher=None, root="t", **suite):
        repo.write(files)
        (tmp_path / "scratch").mkdir(exist_ok=True)
        checkout = Checkout(repo.path, tmp_path / "scratch", launcher or Launcher())
        workspace = Workspace(
            checkout, Suite(type="pytest", root=root, **suite), DEVICE, Variant(env=BARE_PYTEST)
        )
        made.append(pytest_suite.PytestAdapter(workspace))
        return made[-1]

    yield make
    for each in made:
        await each.close()
    assert not list((tmp_path / "scratch").iterdir())


async def run_all(adapter):
    return {result.id.rpartition("/")[2]: result async for result in adapter.run(await adapter.list_tests())}


def statuses(results):
    return {name.rpartition("::")[2]: result.status for name, result in results.items()}


EVERY_OUTCOME = """
    import subprocess, sys, unittest, pytest

    @pytest.fixture
    def bad_setup(): raise OSError("no setup")
    @pytest.fixture
    def bad_teardown():
        yield
        raise OSError("no teardown")

    def test_fails():
        print("a clue")
        assert [1] == [2]
    @pytest.mark.parametrize("x", ["a::b", "é [1]", "c/d"])
    def test_param(x): assert x != "a::b"
    def test_setup(bad_setup): pass
    def test_teardown(bad_teardown): pass
    def test_no_fixture(nothing): pass
    @pytest.mark.skipif(True, reason="never")
    def test_skipif(): pass
    @pytest.mark.skipif(False, reason="never")
    def test_skipif_not(): pass
    @pytest.mark.skipif("nonsense(")
    def test_bad_condition(): pass
    def test_skips(): pytest.skip("later")
    def test_xfails(): pytest.xfail("later")
    @pytest.mark.xfail
    def test_xfail(): assert 0
    @pytest.mark.xfail
    def test_xpass(): pass
    @pytest.mark.xfail(strict=True)
    def test_xpass_strict(): pass
    def test_capture(capfd):
        subprocess.run(["echo", "x"])
        assert capfd.readouterr().out == "x\\n"
    def test_exits(): sys.exit(0)

    class TestCase(unittest.TestCase):
        def test_unit(self): pass
        @unittest.skip("no")
        def test_unit_skip(self): pass
        @unittest.expectedFailure
        def test_unit_xfail(self): assert 0
        @unittest.expectedFailure
        def test_unit_xpass(self): pass
"""


def junit_outcome(case):
    if any(child.tag in ("failure", "error") for child in case):
        return "failure"
    return "off" if case.find("skipped") is not None else "passed"


async def test_every_outcome_equals_plain_pytest(adapter, repo, tmp_path):
    suite = adapter({"t/pytest.ini": "[pytest]", "t/test_a.py": EVERY_OUTCOME})
    listed = await suite.list_tests()
    results = {
        r.id.removeprefix("t/test_a.py::").removeprefix("TestCase::"): r async for r in suite.run(listed)
    }
    assert repo.git("status", "--porcelain", "-uall", "--ignored").split() == [
        *("??", "t/pytest.ini", "??", "t/test_a.py")
    ]

    command = [sys.executable, "-m", "pytest", "t", f"--junitxml={tmp_path}/plain.xml"]
    subprocess.run(command, cwd=repo.path, env=os.environ | BARE_PYTEST, capture_output=True)
    plain = {
        c.get("name"): junit_outcome(c) for c in ElementTree.parse(tmp_path / "plain.xml").iter("testcase")
    }
    assert len(plain) == 21
    assert plain == {
        name: "failure" if r.status.is_failure else "off" if r.status.is_off else r.status
        for name, r in results.items()
    }
    assert {name for name, r in results.items() if r.status == "unexpected_pass"} == {
        *("test_xpass_strict", "test_unit_xpass")
    }
    assert {test.id.rpartition("::")[2]: test.off for test in listed if test.off} == {
        **dict.fromkeys(["test_skipif", "test_unit_skip"], "skipped"),
        **dict.fromkeys(["test_xfail", "test_xpass", "test_xpass_strict"], "expected_failure"),
        **dict.fromkeys(["test_unit_xfail", "test_unit_xpass"], "expected_failure"),
    }
    assert (listed[0].id, listed[0].path, listed[0].line) == ("t/test_a.py::test_fails", "t/test_a.py", 10)
    assert results["test_fails"].message.startswith("t/test_a.py:12: assert [1] == [2]")
    assert "a clue" in results["test_fails"].log
    assert results["test_teardown"].message == "In teardown: t/test_a.py:8: OSError: no teardown"
    assert "fixture 'nothing' not found" in results["test_no_fixture"].message
    assert (results["test_skips"].message, results["test_xfails"].status) == ("later", "expected_failure")


async def test_runs_in_the_order_asked_with_shared_fixtures_and_clean_reruns(adapter, repo):
    suite = adapter(
        {
            "t/test_a.py": """
                import os, pytest
                def note(text): print(text, file=open("notes", "a"))
                @pytest.fixture(scope="module", autouse=True)
                def shared():
                    note("up")
                    yield
                    note("down")
                def test_a(): note("a")
                class TestB:
                    def test_b(self):
                        assert not hasattr(self, "used")
                        self.used = note("b")
                def test_pid(): print(os.getpid())
                def double(x):
                    '''
                    >>> double(2)
                    4
                    '''
                    return 2 * x
            """
        },
        args=["--doctest-modules"],
    )
    doctest, a, b, pid = await suite.list_tests()
    runs = [[result async for result in suite.run(tests)] for tests in ([b, a], [pid, b, b], [b, pid])]
    assert (repo.path / "notes").read_text().split() == [
        *("up", "b", "a", "down", "up", "b", "down", "up", "b", "down", "up", "b", "down")
    ]
    assert runs[1][0].log == runs[2][1].log

    async with aclosing(suite.run([a, b])) as abandoned:
        await anext(abandoned)
    runs.append([result async for result in suite.run([doctest, doctest, a])])
    assert {result.status for results in runs for result in results} == {"passed"}
    gone = ListedTest(id="t/test_a.py::test_gone", path="t/test_a.py")
    assert [result.status async for result in suite.run([gone])] == ["not_run"]


async def test_addopts_lose_no_test(adapter):
    files = {
        "pytest.ini": "[pytest]\naddopts = -p xdist.plugin -n 2 -x --lf --sw --pdb --color=yes",
        ".pytest_cache/v/cache/lastfailed": '{"t/test_a.py::test_bad": true}',
        "t/test_a.py": "def test_bad(): assert 0\n" + PASSES,
    }
    assert statuses(await run_all(adapter(files))) == {"test_bad": "failed", "test_ok": "passed"}


async def test_a_test_that_is_only_set_up_has_not_passed(adapter):
    results = await run_all(adapter({"t/test_a.py": PASSES}, args=["--setup-only"]))
    assert statuses(results) == {"test_ok": "not_run"}


@pytest.mark.parametrize("sandboxed", [False, True])
async def test_a_crash_or_hang_costs_one_test_and_leaves_no_process(adapter, repo, tmp_path, sandboxed):
    launcher = None
    if sandboxed:
        need_program("bwrap")
        scratch = tmp_path / "scratch"
        scratch.mkdir()
        settings = RunnerSettings.model_construct()
        launcher = Sandbox(settings, Folders(home=scratch, cache=scratch, writable=(repo.path,)))
    source = f"""
        import ctypes, os, subprocess, sys, time
        def test_segfault():
            os.write(2, b"last words\\n")
            ctypes.string_at(1)
        def test_exit(): os._exit(0)
        def test_hang():
            subprocess.Popen(["sh", "-c", "sleep 600; :", "{tmp_path}"], start_new_session=True)
            time.sleep(600)
        def test_flood(): print("x" * 5_000_000)
    """
    suite = adapter({"t/test_a.py": source}, launcher=launcher)
    patient = suite.workspace
    hasty = replace(patient, suite=patient.suite.model_copy(update={"timeout": 0.1}))
    results = {}
    async for result in suite.run(await suite.list_tests()):
        results[result.id] = result
        suite.workspace = hasty if result.id.endswith("test_exit") else patient  # Only the hang times out.
    assert list(statuses(results).values()) == ["crashed", "crashed", "timed_out", "passed"]
    segfault, _, hang, flood = results.values()
    for clue in ("Segmentation fault", "last words", '"t/test_a.py", line 4 in test_segfault'):
        assert clue in segfault.message
    assert hang.message.startswith("No result after 0.1 s")
    assert 1000 < len(flood.log) <= limits.LOG_CHARACTERS
    assert not [p for p in psutil.process_iter(["cmdline"]) if str(tmp_path) in (p.info["cmdline"] or ())]


async def test_a_file_that_cannot_be_collected_does_not_stop_the_others(adapter):
    suite = adapter(
        {
            "t/test_abort.py": "import os; os.abort()",
            "t/test_error.py": "import no_such_module",
            "t/test_ok.py": PASSES,
            "t/test_skip.py": "import pytest; pytest.importorskip('no_such_module')",
        }
    )
    assert {test.path for test in await suite.list_tests() if test.off} == {"t/test_skip.py"}
    results = await run_all(suite)
    assert statuses(results) == {
        "test_abort.py": "crashed",
        "test_error.py": "failed",
        "test_ok": "passed",
        "test_skip.py": "skipped",
    }
    assert "No module named 'no_such_module'" in results["test_error.py"].message


async def test_a_file_that_hangs_at_import_times_out(adapter, monkeypatch):
    receive, importing = WorkerProcess.receive, {}

    async def receive_hastily(worker, seconds):
        message = await receive(worker, 0.1 if importing.get(worker) == "t/test_hang.py" else seconds)
        importing[worker] = message.collecting
        return message

    monkeypatch.setattr(WorkerProcess, "receive", receive_hastily)
    suite = adapter({"t/test_hang.py": "import time; time.sleep(600)", "t/test_ok.py": PASSES})
    assert statuses(await run_all(suite)) == {"test_hang.py": "timed_out", "test_ok": "passed"}


@pytest.mark.parametrize(
    ("files", "suite", "summary"),
    [
        ({"t/conftest.py": "import no_such_module"}, {}, "No module named 'no_such_module'"),
        ({"t/deep/conftest.py": "raise KeyError(7)", "t/deep/test_b.py": PASSES}, {}, "KeyError: 7"),
        ({"t/conftest.py": "def pytest_sessionfinish(session): session.exitstatus = 1"}, {}, "code 1 after"),
        ({"t/conftest.py": "import atexit, os; atexit.register(os.abort)"}, {}, "Aborted"),
        ({}, {"args": ["--no-such-option"]}, "unrecognized arguments: --no-such-option"),
        ({}, {"python": "env/bin/python"}, "env/bin/python"),
    ],
)
async def test_a_broken_session_is_a_suite_error(adapter, files, suite, summary):
    with pytest.raises(SuiteError, match=summary):
        await run_all(adapter({"t/test_a.py": PASSES, **files}, **suite))


async def test_naming_a_file_does_not_bring_back_what_the_project_ignores(adapter):
    files = {f"t/test_{name}.py": PASSES for name in "abc"} | {"u/test_u.py": PASSES}
    config = {"t/conftest.py": "collect_ignore = ['test_a.py']", "pytest.ini": "[pytest]\ntestpaths = t"}
    suite = adapter(files | config, root=".")
    assert [test.path for test in await suite.list_tests(["t/test_a.py", "t/test_b.py"])] == ["t/test_b.py"]
    assert [test.path for test in await suite.list_tests()] == ["t/test_b.py", "t/test_c.py"]


async def test_stale_bytecode_is_never_used(adapter, repo):
    def write(number):
        test = f"from value import V\ndef test_v(): assert (V, {number}) == (2, 2)"
        repo.write({"t/value.py": f"V = {number}", "t/test_a.py": test})
        for path in repo.path.glob("t/*.py"):
            os.utime(path, (0, 0))

    write(1)
    env = os.environ | BARE_PYTEST | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": ""}
    subprocess.run([sys.executable, "-m", "pytest", "t"], cwd=repo.path, env=env, capture_output=True)
    assert len(list(repo.path.rglob("*.pyc"))) == 2
    write(2)
    assert statuses(await run_all(adapter({}))) == {"test_v": "passed"}


async def test_runs_in_a_built_environment_without_kernelgate(adapter, repo):
    venv.create(repo.path / "unbuilt", symlinks=True)
    (packages,) = repo.path.glob("unbuilt/lib/*/site-packages")
    for name in ("pytest", "_pytest", "pluggy", "iniconfig", "packaging", "pygments", "py.py"):
        installed = Path(pytest.__file__).parents[1]
        for path in (installed / name, *installed.glob(f"{name}-*.dist-info")):
            (packages / path.name).symlink_to(path)
    source = """
        import importlib.util, pytest
        def test_alone(): assert not any(map(importlib.util.find_spec, ["kernelgate", "lit"]))
        @pytest.mark.disabled(on="pocl && !gpu", until="2001-01-01", reason="why")
        def test_off(): assert 0
        @pytest.mark.disabled(on="gpu")
        def test_on(): pass
        @pytest.mark.disabled(on="pocl >= 3")
        def test_bad(): pass
    """
    options = {"build": "mv unbuilt env", "python": "env/bin/python", "args": ["--strict-markers"]}
    suite = adapter({"t/test_a.py": source}, **options)
    assert [(t.off, t.reason) for t in await suite.list_tests() if t.off] == [
        ("disabled", "why (until 2001-01-01)")
    ]
    results = await run_all(suite)
    assert list(statuses(results).values()) == ["passed", "disabled", "passed", "failed"]
    assert "t/test_a.py:7: bad `disabled` marker" in results["test_a.py::test_bad"].message
