"""One device at work: its health, its driver version, and whose turn it is."""

import asyncio
import logging
import socket
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path

from kernelgate.model.protocol import DeviceStatus
from kernelgate_runner.devices import discovery as devices
from kernelgate_runner.environments.base import LocalDevice
from kernelgate_runner.environments.sandbox import Folders, Sandbox, Unconfined
from kernelgate_runner.environments.workdir import WorkDir, folder_name, is_locked, locked
from kernelgate_runner.processes.launcher import Launcher
from kernelgate_runner.redaction import redact
from kernelgate_runner.settings import RunnerSettings

_REDISCOVER_SECONDS = 600
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Host:
    settings: RunnerSettings
    work: WorkDir
    sandboxed: bool

    def launcher(self, folders: Folders) -> Launcher:
        return (Sandbox if self.sandboxed else Unconfined)(self.settings, folders)

    async def sickness(self, device: LocalDevice) -> str | None:
        """The health check runs as a job does, so that it fails where a job could not reach the device."""
        try:
            async with self.work.temporary() as scratch:
                folders = Folders(home=scratch, cache=self.work.cache("health"), readable=device.paths)
                found = await devices.sickness(device, self.launcher(folders), scratch)
        except OSError as error:
            found = f"the health check could not start: {error}"
        return found and redact(found)


class DeviceSlot:
    def __init__(self, host: Host, local: LocalDevice, announce: Callable[[], Awaitable[None]]) -> None:
        self.host = host
        self.local = local
        self.sickness: str | None = None
        self._announce = announce
        self._driver_files = self._stat_driver_files()
        self._discovered = time.monotonic()

    @property
    def id(self) -> str:
        return self.local.device.id

    @property
    def status(self) -> DeviceStatus:
        return DeviceStatus(device=self.local.device, sickness=self.sickness)

    @property
    def _lock_file(self) -> Path:
        return self.host.work.lock_file(folder_name(self.local.hardware or self.id, socket.gethostname()))

    @property
    def is_busy(self) -> bool:
        return is_locked(self._lock_file)

    def turn(self) -> AbstractAsyncContextManager[None]:
        """Waits until no other driver, and no other runner with this work folder, uses the hardware."""
        return locked(self._lock_file)

    async def check(self) -> str | None:
        """Run the health check, and tell the bot if the outcome is news."""
        before, self.sickness = self.sickness, await self.host.sickness(self.local)
        if self.sickness != before:
            if self.sickness:
                _log.warning("%s is out of service: %s", self.id, self.sickness)
            else:
                _log.info("%s is back in service", self.id)
            await self._announce()
        return self.sickness

    async def reset(self) -> None:
        if self.local.reset_command:
            _log.info("resetting %s", self.id)
        if failure := await devices.reset(self.local):
            _log.warning("%s: %s", self.id, redact(failure))

    async def refresh(self) -> bool:
        """Whether the driver has changed. If so, the bot has been told."""
        declared = self.local.health_command is not None
        files = self._stat_driver_files()
        # Asking OpenCL takes a process for each driver, so it waits for a sign of change.
        if (
            not declared
            and files == self._driver_files
            and time.monotonic() < self._discovered + _REDISCOVER_SECONDS
        ):
            return False
        before = self.local.device
        self.local = await asyncio.to_thread(devices.found_again, self.local, self.host.settings)
        self._driver_files, self._discovered = files, time.monotonic()
        if self.local.device == before:
            return False
        _log.info("%s now has driver version %s", self.id, self.local.device.driver_version)
        await self._announce()
        return True

    def _stat_driver_files(self) -> list[int]:
        """Installing any system library rewrites ld.so.cache."""
        named = [Path(value) for value in self.local.env.values() if value.startswith("/")]
        paths = (Path("/etc/ld.so.cache"), Path("/etc/OpenCL/vendors"), *self.local.paths, *named)
        return [path.stat().st_ctime_ns for path in paths if path.exists()]
