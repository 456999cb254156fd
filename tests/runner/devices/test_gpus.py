"""The GPU back ends, against sysfs trees and an NVML library made to the vendors' documentation."""

import os
import subprocess
from pathlib import Path

import pytest

from kernelgate.errors import KernelgateError
from kernelgate.features import satisfies
from kernelgate_runner.devices import declared
from kernelgate_runner.devices.base import VISIBILITY_VARIABLES
from kernelgate_runner.devices.checks import KernelCheck
from kernelgate_runner.devices.detected import assemble
from kernelgate_runner.devices.gpus import amd, intel, nvidia
from kernelgate_runner.devices.groups import combine
from kernelgate_runner.devices.opencl.drivers import Driver, Found
from kernelgate_runner.devices.opencl.naming import Description
from kernelgate_runner.processes.launcher import Finished, Launcher
from kernelgate_runner.settings import RunnerSettings
from tests.support.needs import need_program

H100 = "GPU-aaaaaaaa-0000-0000-0000-000000000000"
GEFORCE = "GPU-eeeeeeee-0000-0000-0000-000000000000"
PLATFORMS = {
    "nvidia": ("NVIDIA CUDA", "NVIDIA Corporation", "535.104.05"),
    "amdocl64": ("AMD Accelerated Parallel Processing", "Advanced Micro Devices, Inc.", "3649.0 (HSA1.1,LC)"),
    "intel": ("Intel(R) OpenCL Graphics", "Intel(R) Corporation", "23.22.26516.18"),
    "rusticl": ("rusticl", "AMD", "24.0.5"),
    "pocl": ("Portable Computing Language", "AuthenticAMD", "3.1"),
}


def shown(driver, index, address, name="GPU", *, alone=False):
    platform, vendor, version = PLATFORMS[driver]
    kind = 2 if driver == "pocl" else 4
    said = Description(f"0:{index}", platform, "", kind, name, vendor, version, "cl_khr_fp16", "", address)
    return Found(f"{driver}-{index}", Driver(driver, f"lib{driver}.so"), said, not alone)


def devices(cards, *opencl, **settings):
    return {local.device.id: local for local in assemble(opencl, cards, RunnerSettings(**settings))}


def nodes(local, root):
    return {str(path.relative_to(root / "dev")) for path in local.paths if path.is_relative_to(root / "dev")}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


@pytest.fixture(autouse=True)
def no_allotment(monkeypatch):
    for name in (*VISIBILITY_VARIABLES, "ROCM_PATH"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="module")
def nvml_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nvidia")
    for source, library in {"nvml.c": "libnvidia-ml.so.1", "cuda.c": "libcuda.so.1"}.items():
        command = [need_program("cc"), "-shared", "-fPIC", "-o", folder / library, source]
        subprocess.run(command, cwd=Path(__file__).parent, check=True)
    return folder


@pytest.fixture
def nvidia_host(nvml_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", str(nvml_folder))
    minors = (
        "config 1\ngpu0/gi1/access 12\ngpu0/gi1/ci0/access 13\ngpu0/gi2/access 21\ngpu0/gi2/ci0/access 22\n"
    )
    write(tmp_path, {"dev/nvidia-uvm": "", "proc/driver/nvidia-caps/mig-minors": minors})
    return tmp_path


def test_each_nvidia_gpu_and_mig_instance_is_one_device(nvidia_host, caplog):
    # CUDA's and OpenCL's order is not NVML's.
    opencl = [
        shown("nvidia", 0, "0000:c1:00.0"),
        shown("nvidia", 1, "0000:1b:00.0"),
        shown("pocl", 0, "", alone=True),
    ]
    options = {"opencl": {"devices": {"nvidia-1": {"features": ["lab"]}}}}
    found = devices(nvidia.find_cards(nvidia_host), *opencl, **options)
    assert list(found) == [
        *("nvidia-aaaaaaaa", "nvidia-mig-cccccccc", "nvidia-mig-dddddddd", "nvidia-eeeeeeee", "pocl-0")
    ]
    h100, _, mig, geforce, cpu = found.values()
    assert satisfies(h100.device.features, "gpu && nvidia && cuda && opencl && sm_90 && h100 && fp16 && lab")
    assert satisfies(geforce.device.features, "rtx_4090 && sm_89 && !lab && !mig")
    assert satisfies(mig.device.features, "a100 && sm_80 && mig && opencl")
    assert (h100.device.driver_version, h100.device.versions) == ("535.104.05", (("cuda", "12.2"),))
    assert (h100.device.aliases, geforce.device.aliases) == (("nvidia-1",), ("nvidia-0",))
    assert (h100.env["CUDA_VISIBLE_DEVICES"], h100.env["PYOPENCL_CTX"]) == (H100, "0:0")
    assert nodes(h100, nvidia_host) - nodes(geforce, nvidia_host) == {"nvidia3"}
    assert nodes(mig, nvidia_host) - nodes(h100, nvidia_host) == {
        *("nvidia0", "nvidia-caps/nvidia-cap21", "nvidia-caps/nvidia-cap22")
    }
    assert mig.reset_peers == ("nvidia-mig-cccccccc", "nvidia-mig-dddddddd")
    assert (nodes(cpu, nvidia_host), cpu.env["CUDA_VISIBLE_DEVICES"]) == (set(), "-1")
    assert caplog.text == ""

    pair = combine([h100, geforce])
    assert pair.env["CUDA_VISIBLE_DEVICES"] == f"{H100},{GEFORCE}"
    assert {"nvidia3", "nvidia2"} <= nodes(pair, nvidia_host)
    assert satisfies(pair.device.features, "cuda && !h100")
    with pytest.raises(KernelgateError, match="drivers differ"):
        combine([h100, cpu])


@pytest.mark.parametrize(
    ("given", "uuids"), [("GPU-eeee", [GEFORCE]), (f"{H100},x,GPU-e", [H100]), ("", []), ("0", [GEFORCE])]
)
def test_only_the_gpus_that_a_scheduler_gave_are_found(nvidia_host, monkeypatch, given, uuids):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", given)
    assert [card.uuid for card in nvidia.find_cards(nvidia_host)] == uuids


async def test_health_needs_the_right_answer_from_the_right_card(nvidia_host, monkeypatch):
    h100, *_, geforce = devices(nvidia.find_cards(nvidia_host)).values()
    assert await geforce.check_health(Launcher(), nvidia_host) is None
    assert "cuda shows eeeeeeee-" in await h100.check_health(Launcher(), nvidia_host)
    monkeypatch.setenv("CUDA_BROKEN", "1")
    assert "wrong answer" in await geforce.check_health(Launcher(), nvidia_host)


def test_a_missing_uvm_node_is_made_or_else_named(nvidia_host, monkeypatch):
    (nvidia_host / "dev/nvidia-uvm").unlink()
    write(nvidia_host, {"proc/driver/nvidia/version": "", "bin/nvidia-modprobe": "#!/bin/sh\nexit 1"})
    (modprobe := nvidia_host / "bin/nvidia-modprobe").chmod(0o755)
    monkeypatch.setenv("PATH", f"{modprobe.parent}:{os.defpath}")
    assert "nvidia-modprobe -u -c=0" in nvidia.find_cards(nvidia_host)[0].refusal
    modprobe.write_text(f'#!/bin/sh\ntest "$*" = "-u -c=0" && touch {nvidia_host}/dev/nvidia-uvm')
    assert nvidia.find_cards(nvidia_host)[0].refusal is None


def test_without_nvml_several_gpus_are_refused(nvidia_host, monkeypatch, caplog):
    monkeypatch.setenv("NVML_MISMATCH", "1")
    assert nvidia.find_cards(nvidia_host) == []
    assert "version mismatch" in caplog.text
    assert "NVML does not show" in devices([], shown("nvidia", 1, "0000:1b:00.0"))["nvidia-1"].refusal
    assert devices([], shown("nvidia", 0, "0000:1b:00.0", alone=True))["nvidia-0"].refusal is None


def test_a_declared_gpu_among_several_needs_variables(nvidia_host):
    gpu = {"health": "true", "version": "echo 1", "features": ["gpu"]}
    settings = RunnerSettings(devices={"loose": gpu, "held": {**gpu, "env": {"CUDA_VISIBLE_DEVICES": H100}}})
    loose, held = declared.discover(settings)
    assert ("give it an `env`" in loose.refusal, held.refusal) == (True, None)


@pytest.fixture
def amd_host(tmp_path):
    def gpu(bus, minor, target, unique_id, hive):
        return (
            f"cpu_cores_count 0\nsimd_count 1216\ngfx_target_version {target}\nvendor_id 4098\n"
            f"location_id {bus << 8}\ndomain 0\ndrm_render_minor {minor}\n"
            f"hive_id {hive}\nunique_id {unique_id}\n"
        )

    topology = {
        0: "cpu_cores_count 64\nsimd_count 0\ndrm_render_minor 0\n",
        1: gpu(0x0C, 128, 90402, 0xAB, 7),
        2: gpu(0x22, 136, 90010, 0xCD, 7),
        3: gpu(0x38, 144, 90402, 0xEF, 7),  # A container was not given its render node.
        10: gpu(0xC3, 152, 110000, 0, 0),
    }
    write(tmp_path, {f"sys/class/kfd/kfd/topology/nodes/{n}/properties": topology[n] for n in topology})
    write(tmp_path, dict.fromkeys(["dev/kfd", *(f"dev/dri/renderD{n}" for n in (128, 136, 152))], ""))
    write(tmp_path, {"sys/class/drm/renderD128/device/product_name": "AMD Instinct MI300X OAM\n"})
    write(tmp_path, {"opt/rocm/.info/version": "6.4.1-83\n", "opt/rocm/lib/libamdhip64.so.6": ""})
    return tmp_path


def test_amd_gpus_come_from_kfd(amd_host):
    opencl = [shown("amdocl64", 0, "0c:00.0"), shown("rusticl", 0, "0000:0c:00.0", alone=True)]
    found = devices(amd.find_cards(amd_host), *opencl, gpus={"reset": "reset it"})
    assert list(found) == [
        *("amd-00000000000000ab", "rusticl-00000000000000ab", "amd-00000000000000cd", "amd-0000-c3-00.0")
    ]
    mi300, rusticl, mi250, radeon = found.values()
    assert satisfies(mi300.device.features, "gpu && amd && rocm && hip && opencl && gfx942 && mi300x")
    assert satisfies(mi250.device.features, "gfx90a && hip && !opencl")
    assert "gfx1100" in radeon.device.features
    assert (mi300.device.driver_version, mi300.device.aliases) == ("6.4.1", ("amdocl64-0",))
    assert nodes(mi300, amd_host) == nodes(rusticl, amd_host) == {"kfd", "dri/renderD128"}
    assert rusticl.lock_name == mi300.lock_name != mi250.lock_name
    assert (mi300.reset_peers, radeon.reset_peers) == (
        (mi300.lock_name, mi250.lock_name),
        (radeon.lock_name,),
    )
    assert (mi250.reset_command, mi250.reset_env) == ("reset it", {"KERNELGATE_PCI_ADDRESS": "0000:22:00.0"})
    pinned = [each.env["ROCR_VISIBLE_DEVICES"] for each in (mi300.in_sandbox(), radeon, radeon.in_sandbox())]
    assert pinned == ["GPU-00000000000000ab", "2", "0"]


def test_amd_indexes_count_among_what_is_visible(amd_host, monkeypatch):
    pair = combine(list(devices(amd.find_cards(amd_host)).values())[:2]).in_sandbox()
    assert pair.env["ROCR_VISIBLE_DEVICES"] == "GPU-00000000000000ab,GPU-00000000000000cd"
    assert pair.env["HIP_VISIBLE_DEVICES"] == "0,1"
    monkeypatch.setenv("ROCR_VISIBLE_DEVICES", "1,2")
    monkeypatch.setenv("HIP_VISIBLE_DEVICES", "1")
    assert [card.id for card in amd.find_cards(amd_host)] == ["amd-0000-c3-00.0"]


@pytest.fixture
def intel_host(tmp_path):
    cards = [
        ("0000:00:02.0", "i915", "0x9a49"),
        ("0000:03:00.0", "xe", "0x56a0"),
        ("0000:04:00.0", "amdgpu", ""),
    ]
    (tmp_path / "dev/dri/by-path").mkdir(parents=True)
    for minor, (address, driver, pci_id) in enumerate(cards, 128):
        device, render = tmp_path / "sys/devices/pci0000:00" / address, f"renderD{minor}"
        write(
            tmp_path,
            {device / "device": pci_id, device / "drm" / render / "dev": "", f"dev/dri/{render}": ""},
        )
        (device / "driver").symlink_to(f"../../../bus/pci/drivers/{driver}")
        (tmp_path / "sys/class/drm" / render).mkdir(parents=True)
        (tmp_path / "sys/class/drm" / render / "device").symlink_to(device)
        (tmp_path / f"dev/dri/by-path/pci-{address}-render").symlink_to(f"../{render}")
    return tmp_path


def test_intel_gpus_come_from_drm_if_an_api_reaches_them(intel_host):
    assert devices(intel.find_cards(intel_host)) == {}
    write(intel_host, {"usr/lib64/libze_intel_gpu.so.1.3.26516": "", "usr/lib64/libze_loader.so.1": ""})
    found = devices(
        intel.find_cards(intel_host), shown("intel", 1, "0000:03:00.0", "Intel(R) Arc(TM) A770 Graphics")
    )
    assert list(found) == ["intel-0000-03-00.0", "intel-0000-00-02.0"]
    arc, integrated = found.values()
    assert satisfies(arc.device.features, "gpu && intel && neo && level_zero && opencl && dg2 && arc_a770")
    assert (arc.device.driver_version, arc.device.aliases) == ("23.22.26516.18", ("intel-1",))
    assert nodes(arc, intel_host) == {"dri/renderD129", "dri/by-path/pci-0000:03:00.0-render"}
    assert [each.env["ZE_AFFINITY_MASK"] for each in (integrated, integrated.in_sandbox())] == ["1", "0"]


@pytest.mark.parametrize(
    ("visible", "is_held"), [(["0c.0"], True), (["22.0"], False), (["0c.0", "22.0"], False), ([], False)]
)
def test_a_check_passes_only_if_it_sees_that_device_alone(visible, is_held):
    listed = ", ".join(f'{{"identity": "{each}"}}' for each in visible)
    error = KernelCheck("hip", (), ("0c",)).judge(Finished(0, f"noise\nanswer: [{listed}]\n"))
    assert (error is None) is is_held
