"""This machine's OpenCL devices."""

import asyncio
import sys
from collections.abc import Sequence
from pathlib import Path

from kernelgate.model.jobs import Device
from kernelgate_runner.devices.opencl import oclgrind
from kernelgate_runner.devices.opencl.drivers import Found, find_devices
from kernelgate_runner.environments.base import LocalDevice


async def discover(icds: Sequence[Path] = ()) -> list[LocalDevice]:
    """The best first. `icds` are more drivers, as .icd files or libraries. A broken driver shows nothing."""
    return [_local(found) for found in await asyncio.to_thread(find_devices, icds)]


def _local(found: Found) -> LocalDevice:
    said = found.description
    device = Device(
        id=found.id,
        name=said.name,
        driver=said.driver,
        driver_version=said.driver_version.removeprefix(f"{said.platform} "),
        features=said.features,
    )
    env = {**found.driver.env, "PYOPENCL_CTX": said.position, "PYOPENCL_TEST": said.position}
    if said.driver == "oclgrind":
        env |= oclgrind.ENV
    if said.driver == "nvidia":
        env["CUDA_CACHE_DISABLE"] = "1"  # That cache does not notice a changed header.
    return LocalDevice(device, env, _driver_folders(Path(found.driver.library)))


def _driver_folders(library: Path) -> tuple[Path, ...]:
    """A driver keeps its compiler's files in `lib` or in the `share` beside it."""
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
