import os
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernelgate.config.models import Suite, Variant
from kernelgate.features import satisfies
from kernelgate_runner.adapters.base import Workspace
from kernelgate_runner.adapters.pytest_suite import PytestAdapter
from kernelgate_runner.devices import detected, discovery
from kernelgate_runner.devices.opencl.drivers import find_devices
from kernelgate_runner.devices.opencl.naming import Description
from kernelgate_runner.environments.base import Checkout
from kernelgate_runner.processes.launcher import Launcher
from kernelgate_runner.settings import RunnerSettings
from tests.support.needs import need_program
from tests.support.opencl import DEBIAN, WHEEL, found_devices, need_device, wheel_library
from tests.support.suites import BARE_PYTEST


def discover(icds=()):
    return list(detected.discover(RunnerSettings(opencl={"icds": icds})))


@pytest.fixture
def pocl():
    return need_device("pocl")


@pytest.fixture
def oclgrind():
    return need_device("oclgrind")


def test_the_wheel_is_the_first_cpu():
    wheel = need_device(WHEEL)
    assert next(local for local in found_devices() if "cpu" in local.device.features) is wheel
    assert satisfies(wheel.device.features, "cpu && opencl && pocl && fp64 && linux && !fp16 && !gpu")


def test_the_simulator_is_no_cpu_or_gpu(oclgrind):
    assert satisfies(oclgrind.device.features, "simulator && !cpu && !gpu")
    assert oclgrind.device.driver_version[0].isdigit()


@pytest.mark.parametrize(("family", "known"), [(25, True), (26, False)], ids=["Zen 3", "Zen 5"])
def test_a_pocl_that_cannot_compile_for_the_cpu_shows_no_device(family, known, tmp_path, monkeypatch, caplog):
    wheel, debian = wheel_library(), need_device(DEBIAN).env["OCL_ICD_VENDORS"]
    emulated = [need_program("qemu-x86_64"), "-cpu", f"EPYC-Milan,family={family}", sys.executable]
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\nexec {shlex.join(emulated)} "$@"\n')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setenv("OCL_ICD_VENDORS", str(wheel))

    def libraries(*more):
        return [found.driver.library for found in find_devices([*map(Path, more)])]

    assert libraries(debian) == ([str(wheel), debian] if known else [debian])
    assert caplog.text == ""
    if not known:
        assert libraries() == []
        assert "apt install pocl-opencl-icd" in caplog.text


def test_each_environment_gives_plain_pyopencl_that_device_alone():
    wheel, debian = need_device(WHEEL), need_device(DEBIAN)
    script = "import pyopencl as cl; context = cl.create_some_context()\n"
    script += "print(len(cl.get_platforms()), context.devices[0].driver_version)"
    for local in (wheel, debian):
        said = subprocess.check_output([sys.executable, "-c", script], env=os.environ | local.env, text=True)
        assert said.strip() == f"1 {local.device.driver_version}"
    assert wheel.device.driver_version != debian.device.driver_version


def test_broken_drivers_hide_no_other(pocl, tmp_path, monkeypatch):
    (tmp_path / "crash.c").write_text("__attribute__((constructor)) void die(void) { __builtin_trap(); }")
    subprocess.run(
        [need_program("cc"), "-shared", "-fPIC", "-o", "crash.so", "crash.c"], cwd=tmp_path, check=True
    )
    (tmp_path / "empty.icd").write_text("")
    (tmp_path / "mine.icd").write_text(f"\ufeff{pocl.env['OCL_ICD_VENDORS']}\r\n")
    monkeypatch.setenv("OCL_ICD_VENDORS", str(tmp_path / "missing.so"))
    assert discover() == []
    names = ("crash.so", "empty.icd", "missing.icd", "mine.icd", "mine.icd")
    (found,) = discover([tmp_path / name for name in names])
    assert (found.device.name, found.env) == (pocl.device.name, pocl.env)


@pytest.mark.parametrize(
    ("platform", "type_bits", "name", "vendor", "expected"),
    [
        ("NVIDIA CUDA", 4, "NVIDIA A100", "NVIDIA Corporation", "gpu && nvidia"),
        (
            "AMD Accelerated Parallel Processing",
            4,
            "gfx90a",
            "Advanced Micro Devices, Inc.",
            "gpu && amd && rocm",
        ),
        ("Intel(R) OpenCL Graphics", 4, "Arc", "Intel(R) Corporation", "gpu && intel && neo"),
        ("Intel(R) OpenCL", 2, "Xeon", "Intel(R) Corporation", "cpu && intel && intelocl"),
        ("Intel(R) FPGA Emulation Platform for OpenCL(TM)", 8, "FPGA", "Intel", "simulator"),
        ("rusticl", 4, "llvmpipe (LLVM 15.0.6, 256 bits)", "Mesa/X.org", "cpu && rusticl && !gpu"),
    ],
)
def test_features_come_from_the_drivers_words(platform, type_bits, name, vendor, expected):
    features = Description("0:0", platform, "", type_bits, name, vendor, "1", "", "").features
    assert satisfies(features, expected)


@given(st.text(), st.text(), st.integers(0, 31))
def test_any_device_has_features_that_an_expression_can_name(platform, vendor, type_bits):
    features = Description("0:0", platform, "", type_bits, "", vendor, "1", "", "").features
    assert satisfies(features, " && ".join(features))


async def test_health_check_passes_and_names_what_is_wrong(pocl, oclgrind, tmp_path):
    async def check(local, **env):
        return await replace(local, env={**local.env, **env}).check_health(Launcher(), tmp_path)

    assert await check(pocl) is None
    assert await check(oclgrind) is None
    assert "does not show the device" in await check(pocl, KERNELGATE_OPENCL_DEVICES="0:9")
    assert "apt install build-essential" in await check(pocl, PATH=str(tmp_path))
    assert "wrong answer" in await check(oclgrind, OCLGRIND_BUILD_OPTIONS="-Di=_i -Duint=ushort")
    (tmp_path / "ld").write_text("#!/bin/sh\necho 'ld: cannot find -lgcc' >&2; exit 1")
    (tmp_path / "ld").chmod(0o755)
    assert "apt install build-essential" in await check(
        pocl, PATH=str(tmp_path), POCL_CACHE_DIR=str(tmp_path)
    )


async def test_oclgrind_fails_the_test_that_raced_or_overran(oclgrind, repo, tmp_path):
    repo.write(
        {
            "k.cl": "kernel void k(global int *a) { int i = get_global_id(0); BODY; }",
            "test_a.py": """
                import numpy as np, pyopencl as cl, pytest
                BODIES = ["a[i + 8] = 1", "a[0] = i", "a[i] = a[i - 8]", "a[i] = i"]

                @pytest.mark.parametrize("body", BODIES)
                def test_plain(body, capfd):
                    context = cl.create_some_context()
                    program = cl.Program(context, open("k.cl").read().replace("BODY", body)).build()
                    buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 32)
                    program.k(cl.CommandQueue(context), (2048 if "+" in body else 8,), (8,), buffer).wait()
                    capfd.readouterr()

                @pytest.mark.parametrize("body", BODIES)
                def test_fixture(body, kernel):
                    kernel("k.cl", "k", defines={"BODY": body})(8, np.zeros(8, np.int32), local_size=8)
            """,
        }
    )
    checkout = Checkout(repo.path, tmp_path, Launcher())
    suite = Suite(type="pytest", root=".", args=["-p", "kernelgate"])
    adapter = PytestAdapter(Workspace(checkout, suite, oclgrind, Variant(env=BARE_PYTEST)))
    results = [result async for result in adapter.run(await adapter.list_tests())]
    await adapter.close()
    assert [result.status for result in results] == ["failed", "failed", "failed", "passed"] * 2
    for result, clue in zip(results, ["Invalid write", "data race", "Invalid read", ""] * 2, strict=True):
        assert clue in result.message


def test_drivers_added_to_the_loader_stay_apart(pocl, oclgrind, monkeypatch):
    monkeypatch.setenv("OCL_ICD_VENDORS", pocl.env["OCL_ICD_VENDORS"])
    monkeypatch.setenv("OCL_ICD_FILENAMES", oclgrind.env["OCL_ICD_VENDORS"])
    found = discover()
    assert [local.device.driver for local in found] == ["pocl", "oclgrind"]
    assert all(value for local in (pocl, *found) for value in local.env.values())


def test_a_declared_device_takes_the_place_of_the_opencl_one_with_its_id(pocl):
    declared = {pocl.device.id: {"health": "true", "version": "echo 7"}}
    found = discovery.find_devices(RunnerSettings(devices=declared, features=["lab"]))
    assert [local.device.driver for local in found if local.device.id == pocl.device.id] == ["declared"]
    assert len(found) == len(found_devices())
    assert all("lab" in local.device.features for local in found)
