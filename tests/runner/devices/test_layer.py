"""The OpenCL layer, with real loaders and drivers."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest

from kernelgate_cli.commands import doctor
from kernelgate_runner.devices.discovery import all_devices, find_devices
from kernelgate_runner.devices.groups import combine
from kernelgate_runner.devices.launches import LaunchCounter
from kernelgate_runner.devices.opencl import backend
from kernelgate_runner.devices.opencl.drivers import SYSTEM_LOADER, VENDORS, ask_command, list_devices
from kernelgate_runner.environments.sandbox import Folders, Sandbox
from kernelgate_runner.processes.launcher import Launcher
from kernelgate_runner.settings import RunnerSettings
from tests.support.needs import need, need_program
from tests.support.opencl import DEBIAN, need_device

LOADERS = pytest.mark.parametrize("loader", [None, SYSTEM_LOADER], ids=["pyopencl's", "the system's"])
TWO_DEVICES = {"OCL_ICD_VENDORS": str(VENDORS / "pocl.icd"), "POCL_DEVICES": "basic pthread"}


def set_all(monkeypatch, env):
    for name, value in env.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="module")
def pair():
    need_device(DEBIAN)
    with pytest.MonkeyPatch.context() as monkeypatch:
        set_all(monkeypatch, TWO_DEVICES)
        return find_devices(RunnerSettings())


def run(argv, env):
    return subprocess.run(argv, env=os.environ | env, capture_output=True, text=True)


@LOADERS
def test_a_program_sees_only_the_jobs_devices(pair, loader):
    names = [local.device.name for local in pair]
    assert [name.partition("-")[0] for name in names] == ["basic", "pthread"]
    seen = [[said.name for said in list_devices(local.env, loader)] for local in (*pair, combine(pair))]
    assert seen == [names[:1], names[1:], names]


def test_a_context_by_type_has_only_the_jobs_device(pair):
    script = """if True:
        import pyopencl as cl
        (platform,) = cl.get_platforms()
        for kind in (cl.device_type.DEFAULT, cl.device_type.CPU, cl.device_type.ALL):
            for properties in (None, [(cl.context_properties.PLATFORM, platform)]):
                print(*(device.name for device in cl.Context(dev_type=kind, properties=properties).devices))
        cl.Context(dev_type=cl.device_type.GPU)
    """
    done = run([sys.executable, "-c", script], pair[1].env)
    assert done.stdout.splitlines() == [pair[1].device.name] * 6
    assert "DEVICE_NOT_FOUND" in done.stderr


async def test_health_proves_that_the_layer_holds_in_the_sandbox(pair, tmp_path):
    need_program("bwrap")
    for local in (pair[1], combine(pair)):
        sandbox = Sandbox(RunnerSettings(), Folders(home=tmp_path, cache=tmp_path, readable=local.paths))
        assert await local.check_health(sandbox, tmp_path) is None
    without_layer = replace(pair[1], env={**pair[1].env, "OPENCL_LAYERS": "missing.so"})
    assert "cannot be held to this device" in await without_layer.check_health(Launcher(), tmp_path)


def test_without_a_compiler_only_a_drivers_sole_device_is_offered(pair, tmp_path, monkeypatch, caplog):
    set_all(monkeypatch, {**TWO_DEVICES, "PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)})
    assert find_devices(RunnerSettings()) == []
    assert "pocl-1 is left out" in caplog.text
    assert "apt install build-essential" in caplog.text
    monkeypatch.delenv("POCL_DEVICES")
    (alone,) = find_devices(RunnerSettings())
    with LaunchCounter(alone) as counter:
        assert (counter.listen(tmp_path), counter.take()) == ({}, None)


def test_a_loader_that_drops_the_layer_is_refused(pair, tmp_path, monkeypatch):
    set_all(monkeypatch, TWO_DEVICES)
    monkeypatch.setattr(backend, "build_layer", lambda: tmp_path / "no-layer.so")
    assert ["ignores layers" in local.refusal for local in all_devices(RunnerSettings())] == [True, True]


@LOADERS
@pytest.mark.parametrize("driver", ["pocl", "rusticl"])
def test_launches_are_counted_under_each_loader_and_driver(loader, driver, tmp_path, monkeypatch):
    need((icd := VENDORS / f"{driver}.icd").exists(), f"{driver} is not installed")
    set_all(monkeypatch, {"OCL_ICD_VENDORS": str(icd), "RUSTICL_ENABLE": "llvmpipe"})
    (local,) = find_devices(RunnerSettings())
    with LaunchCounter(local) as counter:
        assert run(ask_command("check", loader), {**local.env, **counter.listen(tmp_path)}).returncode == 0
        assert counter.take() == {"answer": 1}


def test_launches_of_threads_are_counted_by_name_even_after_a_crash(pair, tmp_path):
    script = """if True:
        import os, threading, pyopencl as cl
        context = cl.create_some_context(False)
        program = cl.Program(context, "kernel void fill() {} kernel void %s() {}" % ("fill" * 70)).build()
        def launch(name, times):
            queue, kernel = cl.CommandQueue(context), cl.Kernel(program, name)
            for _ in range(times): cl.enqueue_nd_range_kernel(queue, kernel, (1,), None)
        threads = [threading.Thread(target=launch, args=("fill", 50)) for _ in range(4)]
        [thread.start() for thread in threads], [thread.join() for thread in threads]
        launch("fill" * 70, 1)
        os.kill(os.getpid(), 9)
    """
    with LaunchCounter(pair[1]) as counter:
        run([sys.executable, "-c", script], {**pair[1].env, **counter.listen(tmp_path)})
        assert counter.take() == {"fill": 200, ("fill" * 70)[:247]: 1}
        assert counter.take() == {}
    assert not list(tmp_path.glob("launches-*"))


@pytest.mark.parametrize(("more", "none"), [((), {}), (("cuda",), None)])
def test_no_launch_is_claimed_only_if_all_could_be_seen(pair, tmp_path, more, none):
    device = pair[0].device.model_copy(update={"features": (*pair[0].device.features, *more)})
    with LaunchCounter(replace(pair[0], device=device)) as counter:
        env = {**pair[0].env, **counter.listen(tmp_path)}
        assert counter.take() is None
        run(ask_command("list"), env)
        assert counter.take() == none
        os.truncate(env["KERNELGATE_LAUNCHES"], 0)
        assert counter.take() is None


def test_the_doctor_runs_a_kernel_on_each_device(pair, monkeypatch, capsys):
    need_program("bwrap")
    set_all(monkeypatch, TWO_DEVICES)
    doctor.command(devices=True, as_json=True)
    checks = json.loads(capsys.readouterr().out)["checks"]
    assert {each["status"] for each in checks} == {"ok"}
    assert {each["part"]: each["detail"] for each in checks if each["check"] == "opencl"} == dict.fromkeys(
        ["device pocl-0", "device pocl-1"], "ran a kernel, and saw no other device; launches are counted"
    )
