"""Health checks that run a known-answer kernel, and see that no other device is visible."""

import json
import re
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from kernelgate_runner.devices.base import COMMAND_SECONDS, LocalDevice
from kernelgate_runner.devices.opencl.drivers import ANSWER, VENDORS
from kernelgate_runner.processes.launcher import Finished, Launcher

_LINKER = re.compile(r"linker|linking|\bld\b|cannot find (-l|crt)", re.IGNORECASE)


class KernelCheck(NamedTuple):
    """A program that uses every device that one API shows, and then lists them."""

    api: str
    argv: tuple[str, ...]
    identities: tuple[str, ...]
    """How the listed devices' identities must begin: one for each device that a job should see."""
    proves: str = "ran a kernel"

    def judge(self, done: Finished) -> str | None:
        """Return what is wrong with a run of this check, if anything."""
        if done.timed_out:
            return f"the known-answer kernel did not finish in {COMMAND_SECONDS} s"
        if done.exit_code or ANSWER not in done.output:
            return _failure(done)
        listed = json.loads(done.output.rpartition(ANSWER)[2].splitlines()[0])
        shown = sorted(each["identity"] for each in listed)
        if len(shown) == len(self.identities) and all(map(str.startswith, shown, sorted(self.identities))):
            return None
        return f"a job cannot be held to this device, since {self.api} shows {', '.join(shown)}"


def _failure(done: Finished) -> str:
    said = " ".join(done.output.strip().splitlines()[-3:])[-500:]
    if _LINKER.search(done.output):
        return (
            f"the driver cannot link kernels ({said}); install a linker and the C library's development "
            "files, on Debian or Ubuntu with `apt install build-essential`"
        )
    if done.exit_code == 1 and said:
        return said
    return f"the known-answer kernel died with status {done.exit_code}. {said}".strip()


@dataclass(frozen=True)
class DetectedDevice(LocalDevice):
    """A device that was found without config, and is checked through each of its APIs."""

    checks: tuple[KernelCheck, ...] = ()

    async def check_health(self, launcher: Launcher, scratch: Path) -> str | None:
        if self.refusal:
            return self.refusal
        for check in self.checks:  # In turn, since a GPU in exclusive mode takes one process at a time.
            done = await launcher.run(check.argv, cwd=scratch, env=self.env, timeout=COMMAND_SECONDS)
            if error := check.judge(done):
                return error
        return None

    def driver_stamp(self) -> Hashable:
        """Return the change times of the driver's files. Installing any library rewrites ld.so.cache."""
        if self.refusal:
            return None
        named = [Path(value) for value in self.env.values() if value.startswith("/")]
        paths = (Path("/etc/ld.so.cache"), VENDORS, *self.paths, *named)
        return tuple(path.stat().st_ctime_ns for path in paths if path.exists())
