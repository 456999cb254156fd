"""A device of this machine, and what its back end may override."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from kernelgate.model.jobs import Device
from kernelgate_runner.processes.launcher import Launcher
from kernelgate_runner.settings import DeviceOptions

UNKNOWN_VERSION = "unknown"
COMMAND_SECONDS = 60
VISIBILITY_VARIABLES = (
    *("CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"),
    *("ZE_AFFINITY_MASK", "KERNELGATE_OPENCL_DEVICES"),
)
"""The variables that list, with commas, the devices that a program may see."""
_RESET_SECONDS = 600


@dataclass(frozen=True)
class LocalDevice:
    """A device that shell commands check and reset. A back end that has a better way subclasses it."""

    device: Device
    env: Mapping[str, str] = field(default_factory=dict)
    """The variables that pin a process to this device."""
    paths: tuple[Path, ...] = ()
    """What the sandbox must show: the device's nodes, and driver files outside the system's folders."""
    health_command: str = "false"
    """By default it fails, so that a device without any check is never taken for healthy."""
    reset_command: str | None = None
    hardware: str | None = None
    """Devices with the same value are one piece of hardware, reached through different drivers."""
    sandbox_env: Mapping[str, str] = field(default_factory=dict)
    """What replaces parts of `env` in a sandbox, where indexes differ because other cards are absent."""
    reset_env: Mapping[str, str] = field(default_factory=dict)
    reset_peers: tuple[str, ...] = ()
    """The lock names of the devices that a reset of this one interrupts."""
    refusal: str | None = None
    """Why no job may run on it, such as that a job could not be held to it."""
    counts_launches: bool = False
    """Whether `env` loads the OpenCL layer, which counts kernel launches."""

    @property
    def names(self) -> tuple[str, ...]:
        return (self.device.id, *self.device.aliases)

    @property
    def count(self) -> int:
        """How many devices a job sees through it."""
        return 1

    @property
    def lock_name(self) -> str:
        """Return the name under which jobs take turns on its hardware."""
        return self.hardware or self.device.id

    def in_sandbox(self) -> Self:
        """Return this device as a job in a sandbox must be given it."""
        return replace(self, env={**self.env, **self.sandbox_env})

    async def check_health(self, launcher: Launcher, scratch: Path) -> str | None:
        """Run the health check, and return its error, if any."""
        if self.refusal:
            return self.refusal
        return await self._run("health", self.health_command, launcher, scratch, {}, COMMAND_SECONDS)

    async def reset(self) -> str | None:
        """Run the operator's reset command outside the sandbox, and return its error, if any."""
        if self.reset_command is None:
            return None
        env = {"KERNELGATE_DEVICE": self.device.id, **self.reset_env}
        return await self._run("reset", self.reset_command, Launcher(), Path("/"), env, _RESET_SECONDS)

    def driver_stamp(self) -> Hashable:
        """Return a value that changes with the driver. None has the back end asked before every job."""
        return None

    def cache_env(self, *, own_pyopencl: bool) -> dict[str, str]:
        """Return the variables that turn off kernel caches which could serve stale code."""
        # pyopencl's caches miss changes to headers, except on PoCL, and changes to pyopencl itself.
        return {"PYOPENCL_NO_CACHE": "1"} if own_pyopencl or self.device.driver != "pocl" else {}

    def with_options(self, options: DeviceOptions) -> Self:
        """Return this device with the operator's options applied."""
        features = tuple(sorted({*self.device.features, *options.features}))
        return replace(
            self,
            device=self.device.model_copy(update={"features": features}),
            reset_command=options.reset or self.reset_command,
            hardware=options.hardware or self.hardware,
        )

    async def _run(
        self, kind: str, script: str, launcher: Launcher, cwd: Path, env: dict[str, str], seconds: float
    ) -> str | None:
        done = await launcher.run(
            ["/bin/sh", "-c", script], cwd=cwd, env={**self.env, **env}, timeout=seconds
        )
        if not done.exit_code:
            return None
        how = "did not finish" if done.timed_out else f"exited with {done.exit_code}"
        return f"the {kind} command {how}: {done.output.strip()[-500:]}".removesuffix(": ")
