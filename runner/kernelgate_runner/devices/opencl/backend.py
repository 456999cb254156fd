"""Making a device of what an OpenCL driver shows, and holding programs to it."""

import os
import sys
from dataclasses import replace
from pathlib import Path

from kernelgate.errors import KernelgateError
from kernelgate.model.jobs import Device
from kernelgate_runner.devices.checks import DetectedDevice, KernelCheck
from kernelgate_runner.devices.opencl import oclgrind
from kernelgate_runner.devices.opencl.drivers import SYSTEM_LOADER, Found, ask_command, list_devices
from kernelgate_runner.devices.opencl.layer import DEVICES_VARIABLE, build_layer

_FIRST = {"PYOPENCL_CTX": "0:0", "PYOPENCL_TEST": "0:0"}
_CHOOSE_DEVICES = {"pocl": "POCL_DEVICES", "rusticl": "RUSTICL_ENABLE"}


def opencl_device(found: Found, *, held_by_vendor: bool = False, pci_address: str = "") -> DetectedDevice:
    """Return the device. The layer hides its driver's others, unless a vendor's variable does that."""
    local = _plain(found)
    needs_layer = found.has_siblings and not held_by_vendor
    if found.has_siblings or held_by_vendor:
        local = replace(local, env={**local.env, **_FIRST})
    try:
        layer = build_layer()
    except KernelgateError as error:
        return _refused(local, str(error)) if needs_layer else local
    # Khronos's loader, which CUDA ships, takes a library only in OCL_ICD_FILENAMES. A loader that reads
    # OCL_ICD_VENDORS too lists the platform twice, which the layer undoes.
    env = {**local.env, "OPENCL_LAYERS": str(layer), "OCL_ICD_FILENAMES": found.driver.library}
    local = replace(local, env=env, paths=(*local.paths, layer), counts_launches=True)
    if not needs_layer:
        return local
    local = replace(local, env={**env, DEVICES_VARIABLE: pci_address or found.description.position})
    for loader in (None, SYSTEM_LOADER):
        if len(list_devices(local.env, loader) or ()) > 1:
            name = loader or "of pyopencl"
            return _refused(local, f"the OpenCL loader {name} ignores layers; install ocl-icd 2.3 or later")
    return local


def _refused(local: DetectedDevice, why: str) -> DetectedDevice:
    return replace(local, refusal=f"its driver shows several devices, and a job cannot be held to one: {why}")


def _plain(found: Found) -> DetectedDevice:
    said = found.description
    device = Device(
        id=found.id,
        name=said.name,
        driver=said.driver,
        driver_version=said.driver_version.removeprefix(f"{said.platform} "),
        features=said.features,
    )
    env = {**found.driver.env, "PYOPENCL_CTX": said.position, "PYOPENCL_TEST": said.position}
    if (name := _CHOOSE_DEVICES.get(said.driver)) and os.environ.get(name):
        env[name] = os.environ[name]  # The position holds only among the same devices.
    if said.driver == "oclgrind":
        env |= oclgrind.ENV
    if said.driver == "nvidia":
        env["CUDA_CACHE_DISABLE"] = "1"  # That cache does not notice a changed header.
    # A GPU's name changes with its partition, so only its own API's check can tell which one this is.
    check = KernelCheck("opencl", tuple(ask_command("check")), ("" if said.kind == "gpu" else said.name,))
    return DetectedDevice(
        device,
        env,
        _driver_folders(Path(found.driver.library)),
        hardware="cpu" if said.kind == "cpu" else None,
        checks=(check,),
    )


def _driver_folders(library: Path) -> tuple[Path, ...]:
    """Return the folders with the driver's compiler files that the sandbox would not show otherwise."""
    if not library.is_absolute():
        return ()
    folders = [library.parent, library.resolve().parent]
    folders += [folder.with_name("share") / "pocl" for folder in folders if folder.name.startswith("lib")]
    shown = ("/usr", "/etc", "/lib", sys.prefix)
    return tuple(
        folder
        for folder in dict.fromkeys(folders)
        if folder.is_dir() and not any(map(folder.is_relative_to, shown))
    )
