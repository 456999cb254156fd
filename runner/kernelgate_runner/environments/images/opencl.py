"""Whether a device's OpenCL driver, and the layer that pins and counts, work in an image."""

import sys
from pathlib import Path

from kernelgate.config.image_names import ImageName
from kernelgate_runner.devices.base import LocalDevice
from kernelgate_runner.environments.errors import SuiteError
from kernelgate_runner.processes.launcher import Launcher

_SECONDS = 60
_OTHER_APIS = frozenset({"cuda", "hip", "level_zero"})


def driver_paths(local: LocalDevice) -> tuple[Path, ...]:
    """Return the runner's Python environment if the driver came with it, as PoCL's wheel does."""
    return (
        (Path(sys.prefix),) if Path(local.env.get("OCL_ICD_VENDORS", "")).is_relative_to(sys.prefix) else ()
    )


async def check_image(name: ImageName, local: LocalDevice, launcher: Launcher, folder: Path) -> str | None:
    """Raise SuiteError if the job cannot run in the image. Return a note if it can, but without OpenCL."""

    async def error_loading(library: str) -> str:
        env = {"LD_PRELOAD": library} if library else {}
        done = await launcher.run(["sh", "-c", ":"], cwd=folder, env=env, timeout=_SECONDS)
        failed = done.exit_code or (library and done.output.strip())
        return (done.output.strip().partition("\n")[0][:300] or "it crashed") if failed else ""

    if error := await error_loading(""):
        raise SuiteError(f"The image {name} cannot run `sh`: {error}", in_code=False)
    if not (driver := local.env.get("OCL_ICD_VENDORS")):
        return None
    if error := await error_loading(driver):
        said = f"The OpenCL driver of {local.device.name} does not load in {name}: {error}"
        if "gpu" in local.device.features and _OTHER_APIS.isdisjoint(local.device.features):
            raise SuiteError(said, in_code=False)
        return said
    if (layer := local.env.get("OPENCL_LAYERS")) and (error := await error_loading(layer)):
        raise SuiteError(f"kernelgate's OpenCL layer does not load in {name}: {error}", in_code=False)
    return None
