"""Whether an OpenCL device can still build and run a kernel."""

import re
from pathlib import Path

from kernelgate_runner.devices.opencl.drivers import ANSWER, ask_command
from kernelgate_runner.environments.base import LocalDevice
from kernelgate_runner.processes.launcher import Launcher

_SECONDS = 60
_LINKER = re.compile(r"linker|linking|\bld\b|cannot find (-l|crt)", re.IGNORECASE)


async def sickness(device: LocalDevice, launcher: Launcher, scratch: Path) -> str | None:
    """What is wrong, or None. The kernel is compiled only if the driver's cache lacks it."""
    done = await launcher.run(ask_command("check"), cwd=scratch, env=device.env, timeout=_SECONDS)
    if done.timed_out:
        return f"the known-answer kernel did not finish in {_SECONDS} s"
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
