"""A runner survives its jobs: their memory, their files, and what they do to the caches."""

import os
import sys
import time

import pytest

from kernelgate.model.protocol import STOPPED_AT_LIMIT, Ending
from kernelgate_runner.adapters.base import SuiteError
from kernelgate_runner.environments import space
from kernelgate_runner.environments.workdir import locked, open_work_dir
from kernelgate_runner.processes.launcher import Launcher
from kernelgate_runner.settings import RunnerSettings
from tests.runner.agent.loopback_bot import until
from tests.runner.agent.test_agent import lab  # noqa: F401
from tests.support.suites import make_adapter, run

MIB = 1 << 20
LOOK = 'ls "$XDG_CACHE_HOME"'
PYTHON = f"{sys.executable} -S -c"


async def stopped_by(lab, lease):  # noqa: F811
    assert await lab.bot.ending(lease) is Ending.DONE
    report = lab.bot.report(lease)
    (problem,) = report.problems
    assert not report.results
    assert problem.summary.startswith(STOPPED_AT_LIMIT)
    return problem.summary.split("`")[1]


async def test_a_job_past_a_bound_is_stopped_and_the_next_one_runs(lab):  # noqa: F811
    hog = f"{PYTHON} 'import time; x = b\"x\" * (30 << 20); time.sleep(100)'"
    forks = f"{PYTHON} 'import os, time; x = b\"x\" * (30 << 20); os.fork(); os.fork(); time.sleep(1)'"
    scripts = {
        f"{hog} & {hog} & {hog}": "sandbox.memory_gib",
        "head -c 80M /dev/zero >/tmp/big; sleep 100": "sandbox.memory_gib",
        "head -c 40M /dev/zero >big; sleep 100": "sandbox.disk_gib",
        'head -c 40M /dev/zero >"$XDG_CACHE_HOME/big"; sleep 100': "sandbox.disk_gib",
    }
    leases = [lab.offer(script, seconds=3) for script in scripts]
    modest = lab.offer(f"{forks}; {LOOK}; echo done", seconds=3)
    async with lab.serving(sandbox={"memory_gib": 64 / 1024, "disk_gib": 32 / 1024}):
        assert [await stopped_by(lab, lease) for lease in leases] == list(scripts.values())
        assert await lab.logs(modest) == ["done\n"]


@pytest.mark.parametrize("wreck", ["mkdir kernels; chmod 500 kernels", "touch kernels"])
async def test_a_wrecked_cache_does_not_reach_the_next_job(lab, wreck):  # noqa: F811
    scripts = ['touch "$XDG_CACHE_HOME/sound"', f'{LOOK}; cd "$XDG_CACHE_HOME"; {wreck}', LOOK]
    leases = [lab.offer(script) for script in scripts]
    device = lab.device(health='test ! -f "$XDG_CACHE_HOME/kernels"')
    async with lab.serving(devices={"gpu0": device}):
        assert [await lab.logs(lease) for lease in leases] == [[""], ["sound\n"], [""]]


async def test_devices_are_out_of_service_while_space_is_short(lab, monkeypatch):  # noqa: F811
    free = [space.GIB]
    monkeypatch.setattr(space, "free_bytes", lambda _: free[0])
    (lab.work / "caches/old").mkdir(parents=True)
    lease = lab.offer("echo ran")
    async with lab.serving(devices={"gpu0": lab.device(reset=f"touch {lab.flags}/reset")}):
        (status,) = (await until(lambda: lab.bot.hellos))[0].devices
        assert "`min_free_gib`" in status.sickness
        assert not (lab.work / "caches/old").exists()
        assert not lab.bot.polls
        free[0] *= 10
        assert await lab.logs(lease) == ["ran\n"]
    assert lab.bot.hellos[-1].devices[0].sickness is None
    assert not (lab.flags / "reset").exists()


async def test_caches_and_mirrors_are_trimmed_by_age_and_size_unless_in_use(tmp_path):
    days_and_mib = {
        "caches/expired": (31, 0),
        "mirrors/expired": (31, 0),
        "mirrors/held": (31, 0),
        "caches/held": (9, 1),
        "caches/oldest": (8, 1),
        "mirrors/recent": (2, 1),
        "caches/recent": (1, 1),
        "caches/huge": (0, 4),
    }
    async with (
        open_work_dir(tmp_path) as work,
        work.cache_entry("held"),
        locked(tmp_path / "mirrors/held.lock"),
    ):
        for name, (days, mib) in days_and_mib.items():
            (tmp_path / name).mkdir(exist_ok=True)
            (tmp_path / name / "file").write_bytes(os.urandom(mib * MIB))
            os.utime(tmp_path / name, (time.time() - days * 86400,) * 2)
        await space.trim(work, RunnerSettings(cache_gib=3.5 / 1024, min_free_gib=0))
    kept = [name for name in days_and_mib if (tmp_path / name).exists()]
    assert kept == ["mirrors/held", "caches/held", "mirrors/recent", "caches/recent"]


async def test_what_pytests_tests_print_counts_against_the_bound_on_output(tmp_path):
    launcher = Launcher()
    launcher.max_output = MIB
    files = {"test_a.py": "def test_loud():\n    while True: print('x' * 4096)\n"}
    adapter = make_adapter(tmp_path, files, type="pytest", launcher=launcher)
    with pytest.raises(
        SuiteError, match=r"1 MiB of output \(`sandbox.output_mib`\), in test_a.py::test_loud"
    ):
        await run(adapter)
    await adapter.close()
