"""What a device means to a suite: Oclgrind's reports inside the sandbox, and pyopencl's caches."""

import shlex
from dataclasses import replace

import pytest

from kernelgate.config.models import Variant
from kernelgate_runner.adapters.base import SuiteError
from kernelgate_runner.devices.opencl.drivers import ask_command
from kernelgate_runner.environments.sandbox import Folders, Sandbox, sandbox_problem
from kernelgate_runner.settings import RunnerSettings
from tests.runner.adapters.test_ctest_suite import HEADER, STEPS, shell_test
from tests.runner.adapters.test_lit_suite import CONFIG
from tests.support.needs import need
from tests.support.opencl import need_device
from tests.support.suites import DEVICE, make_adapter, run, statuses


async def test_an_invalid_access_fails_the_test_that_made_it_even_if_its_output_is_thrown_away(tmp_path):
    problem = await sandbox_problem(RunnerSettings())
    need(not problem, problem)
    simulator = need_device("oclgrind")
    folders = Folders(home=tmp_path, cache=tmp_path, readable=simulator.paths)
    where = {"device": simulator, "launcher": Sandbox(RunnerSettings(), folders)}
    # The health check's kernel, which starts faster than pyopencl. With this macro it writes past its buffer.
    check = f"{shlex.join(ask_command('check'))} >/dev/null 2>&1"
    good, bad = check, f"env OCLGRIND_BUILD_OPTIONS=-Dget_global_id=get_global_size {check} || true"
    files = {
        "lit.cfg.py": CONFIG,
        "bad.t": f"RUN: {bad}\nRUN: {good}",
        "good.t": f"RUN: {good}",
        "CMakeLists.txt": HEADER + shell_test("bad.t", bad) + shell_test("good.t", good),
        "given.xml": '<testsuite><testcase name="a"/></testsuite>',
    }
    for suite in ({"type": "lit"}, {"type": "ctest", **STEPS}):
        results = await run(make_adapter(tmp_path, files, **where, **suite))
        assert statuses(results) == {"bad.t": "failed", "good.t": "passed"}, results
        assert "Invalid write" in results["bad.t"].message
    with pytest.raises(SuiteError, match="Invalid write"):
        await run(
            make_adapter(tmp_path, type="command", run=f"{bad}; cp given.xml r.xml", report="r.xml", **where)
        )


@pytest.mark.parametrize(
    ("driver", "options", "no_cache"),
    [
        ("pocl", {}, None),
        ("pocl", {"build": "pip install ."}, "1"),
        ("pocl", {"python": ".venv/bin/python"}, "1"),
        ("oclgrind", {}, "1"),
        ("oclgrind", {"variant": Variant(env={"PYOPENCL_NO_CACHE": "0"})}, "0"),
    ],
)
def test_pyopencls_caches_are_off_where_they_could_be_stale(tmp_path, driver, options, no_cache):
    device = replace(DEVICE, device=DEVICE.device.model_copy(update={"driver": driver}))
    adapter = make_adapter(tmp_path, type="pytest", device=device, **options)
    assert adapter.workspace.env.get("PYOPENCL_NO_CACHE") == no_cache
