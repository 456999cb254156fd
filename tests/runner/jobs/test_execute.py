import asyncio
import os
from collections import Counter
from dataclasses import replace

import psutil
import pytest

from kernelgate.config.models import Suite
from kernelgate.model.jobs import Cell, Hints, Selection, TestSpec
from kernelgate.model.protocol import Ending
from kernelgate.model.results import Result, Status, TestReport
from kernelgate_runner.environments.local import LocalEnvironment, local_environment
from kernelgate_runner.jobs import failures
from kernelgate_runner.jobs import testing as executing
from tests.support.hub import eventually
from tests.support.in_process import in_process  # noqa: F401
from tests.support.judged import declared, hanging, passing

SUITE = Suite(type="pytest", root="t")
FAILING = "def test_bad(): assert False\n"


async def executed(repo, hints=None, *, device=None, base="HEAD", **fields):
    whole = {"suite": SUITE, "base_suite": SUITE, "selection": Selection(everything=True)}
    spec = TestSpec(cell=Cell("unit", "cpu", "default"), **whole | fields)
    pieces = []
    with local_environment(device or declared(), repo.path, base and repo.tree(base)) as site:
        ending = await executing.run_tests(spec, hints or Hints(), site, pieces.append)
    return ending, TestReport.joined(pieces)


def counted(results):
    return Counter(result.id.rpartition("::")[2] for result in results)


@pytest.mark.usefixtures("in_process")
async def test_tests_run_in_the_tools_order_and_a_share_takes_only_its_own(repo):
    repo.commit({"t/test_a.py": passing("test_1", "test_2"), "t/test_b.py": passing("test_3", "test_4")})
    hints = Hints(seconds={"t/test_b.py::test_4": 9, "t/test_a.py::test_1": 5})
    _, report = await executed(repo, hints, exclude=["t/test_a.py::test_2"], repeat=3, base=None)
    assert list(counted(report.results)) == ["test_1", "test_3", "test_4"]
    assert counted(report.reruns) == {"test_3": 2, "test_4": 2, "test_1": 2}
    assert not report.base_problems


@pytest.mark.usefixtures("in_process")
async def test_cached_passes_spare_the_base_and_are_reported_again(repo):
    repo.commit({"t/test_a.py": FAILING})
    cached = (Result(id="t/test_a.py::test_bad", status=Status.PASSED),) * 3
    _, report = await executed(repo, Hints(base_results=cached), base=None)
    assert (report.base_results, report.base_problems) == (cached, ())
    assert counted(report.reruns) == {"test_bad": 3}


@pytest.mark.usefixtures("in_process")
async def test_cached_failures_serve_only_the_same_order_and_no_retest(repo):
    repo.commit({"t/test_a.py": passing("test_1") + FAILING + FAILING.replace("bad", "worse")})
    cached = (await executed(repo))[1].base_results

    async def needs_the_base(*, exclude=(), **hints):
        _, report = await executed(repo, Hints(base_results=cached, **hints), base=None, exclude=exclude)
        return bool(report.base_problems)

    assert not await needs_the_base()
    assert await needs_the_base(distrust_caches=True)
    assert await needs_the_base(exclude=["t/test_a.py::test_1"])


@pytest.mark.usefixtures("in_process")
async def test_only_some_failures_run_alone_and_suspected_fixes_are_checked(repo, monkeypatch):
    monkeypatch.setattr(failures, "RUN_ALONE", 1)
    failing = passing("test_fine") + FAILING + FAILING.replace("bad", "worse")
    repo.commit({"t/test_a.py": failing + FAILING.replace("bad", "fixed")})
    repo.write({"t/test_a.py": failing + passing("test_fixed")})
    _, report = await executed(repo, Hints(failing_on_base=["t/test_a.py::test_fixed"]))
    assert counted(result for result in report.reruns if result.alone) == {"test_bad": 1}
    assert counted(report.base_results) == {"test_bad": 4, "test_worse": 3, "test_fixed": 3}


@pytest.mark.usefixtures("in_process")
async def test_reruns_start_without_the_files_of_earlier_runs_but_the_users_tree_is_left_alone(repo):
    test = f"""
import pathlib
def test_cold():
    made = pathlib.Path(__file__).with_name("tuned") / "block"
    if not made.exists():
        made.parent.mkdir()
        made.touch()
        assert False
{passing("test_fine")}"""
    repo.commit({"t/test_a.py": test})
    _, report = await executed(repo)
    assert {result.status for result in report.base_results} == {Status.FAILED}
    assert len(report.base_results) > 1
    assert (repo.path / "t/tuned/block").exists()


async def test_reruns_get_empty_caches_and_the_same_hash_seed(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(failures, "HEAD_RUNS", 2)
    test = """
import os, pathlib
def test_cold():
    pathlib.Path(os.environ["XDG_CACHE_HOME"], "kernel").touch(exist_ok=False)
    assert hash("kernel") == 0
"""
    repo.commit({"t/test_a.py": test})
    _, report = await executed(repo, base=None)
    assert [result.message for result in report.reruns] == [report.results[0].message]


@pytest.mark.usefixtures("in_process")
async def test_a_claim_to_fix_something_has_passing_tests_run_at_the_base(repo):
    repo.commit({"t/test_a.py": FAILING + passing("test_fine")})
    repo.write({"t/test_a.py": passing("test_bad", "test_fine")})
    _, report = await executed(repo, Hints(claims_fix=True))
    assert counted(report.base_results) == {"test_bad": 3, "test_fine": 1}


async def test_a_sick_device_ends_the_job_at_the_crash(repo):
    repo.commit({"t/test_a.py": "import os\ndef test_crash(): os.abort()\n" + passing("test_later")})
    ending, report = await executed(repo, device=declared(health="false"))
    assert ending is Ending.DEVICE_SICK
    assert [result.status for result in report.results] == [Status.CRASHED]


@pytest.mark.usefixtures("in_process")
async def test_failures_at_the_base_on_a_sick_device_are_no_evidence(repo):
    repo.commit({"t/test_a.py": FAILING})
    ending, report = await executed(repo, device=declared(health="false"))
    assert (ending, report.base_results) == (Ending.DEVICE_SICK, ())


async def test_a_bad_exit_after_clean_results_is_a_problem(repo):
    repo.commit({"t/test_a.py": "import atexit, os\natexit.register(os._exit, 7)\n" + passing("test_a")})
    ending, report = await executed(repo)
    assert ending is Ending.DONE
    assert "7" in report.problems[0].summary


@pytest.mark.usefixtures("in_process")
async def test_a_variant_filter_that_matches_nothing_in_the_suite_is_a_problem(repo):
    repo.commit({"t/test_a.py": passing("test_a")})
    suite = Suite(type="pytest", root="t", variants={"default": {"tests": ["*typo*"]}})
    _, report = await executed(repo, suite=suite)
    assert "*typo*" in report.problems[0].summary


async def test_cancelling_leaves_no_process(repo, tmp_path):
    pid = tmp_path / "pid"
    repo.commit({"t/test_a.py": hanging(pid)})
    job = asyncio.create_task(executed(repo))
    while not (os.path.lexists(pid) or job.done()):
        await asyncio.sleep(0.02)
    job.cancel()
    with pytest.raises(asyncio.CancelledError):
        await job
    assert not psutil.pid_exists(int(pid.readlink().name))


async def test_pytest_starts_during_the_health_check_but_loads_none_of_the_project(repo, monkeypatch):
    repo.commit(
        {
            "t/conftest.py": "open('loaded', 'w').close()\n",
            "t/test_a.py": "import os\ndef test_a(): assert os.environ['CARD'] == 'found anew'\n",
        }
    )
    checkout, seen = LocalEnvironment.checkout, []

    async def waits():
        workers = [p for p in psutil.Process().children(recursive=True) if p.cmdline()[1:3] == ["-u", "-c"]]
        return workers and workers[0].status() == psutil.STATUS_SLEEPING

    async def after_the_check(environment, side, *, early=False):
        if not (early or seen):
            await eventually(waits)
            seen.append((repo.path / "loaded").exists())
            environment.device = replace(
                environment.device, env={**environment.device.env, "CARD": "found anew"}
            )
        return await checkout(environment, side)

    monkeypatch.setattr(LocalEnvironment, "checkout", after_the_check)
    _, report = await executed(repo, base=None)
    assert seen == [False]
    assert [result.status for result in report.results] == [Status.PASSED]
    assert (repo.path / "loaded").exists()
