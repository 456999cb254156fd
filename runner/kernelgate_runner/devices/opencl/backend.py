"""The back end for the devices that OpenCL drivers show, the Oclgrind simulator among them."""

import re
import sys
from collections.abc import Hashable, Iterator
from pathlib import Path

from kernelgate.model.jobs import Device
from kernelgate_runner.devices.base import COMMAND_SECONDS, LocalDevice
from kernelgate_runner.devices.opencl import oclgrind
from kernelgate_runner.devices.opencl.drivers import ANSWER, VENDORS, Found, ask_command, find_devices
from kernelgate_runner.processes.launcher import Launcher
from kernelgate_runner.settings import DeviceOptions, RunnerSettings

_LINKER = re.compile(r"linker|linking|\bld\b|cannot find (-l|crt)", re.IGNORECASE)


class OpenCLDevice(LocalDevice):
    async def check_health(self, launcher: Launcher, scratch: Path) -> str | None:
        """Run a known-answer kernel, which is compiled only if the driver's cache lacks it."""
        done = await launcher.run(ask_command("check"), cwd=scratch, env=self.env, timeout=COMMAND_SECONDS)
        if done.timed_out:
            return f"the known-answer kernel did not finish in {COMMAND_SECONDS} s"
        if done.exit_code == 0 and ANSWER in done.output:
            return None
        said = " ".join(done.output.strip().splitlines()[-3:])[-500:]
        if _LINKER.search(done.output):
            return (
                f"the driver cannot link kernels ({said}); install a linker and the C library's development "
                "files, on Debian or Ubuntu with `apt install build-essential`"
            )
        if done.exit_code == 1 and said:
            return said
        return f"the known-answer kernel died with status {done.exit_code}. {said}".strip()

    def driver_stamp(self) -> Hashable:
        """Return the change times of the driver's files. Installing any library rewrites ld.so.cache."""
        named = [Path(value) for value in self.env.values() if value.startswith("/")]
        paths = (Path("/etc/ld.so.cache"), VENDORS, *self.paths, *named)
        return tuple(path.stat().st_ctime_ns for path in paths if path.exists())


def discover(settings: RunnerSettings, only: str | None = None) -> Iterator[LocalDevice]:
    for found in find_devices(settings.opencl.icds) if settings.opencl.enabled else ():
        yield _local(found).with_options(settings.opencl.devices.get(found.id, DeviceOptions()))


def _local(found: Found) -> OpenCLDevice:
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
    hardware = "cpu" if "cpu" in device.features else None
    return OpenCLDevice(device, env, _driver_folders(Path(found.driver.library)), hardware=hardware)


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
