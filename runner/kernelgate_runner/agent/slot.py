"""A device's state in a running agent: its health, its driver version and its lock."""

import asyncio
import logging
import math
import socket
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from kernelgate.model.protocol import DeviceStatus
from kernelgate_runner.devices.base import LocalDevice
from kernelgate_runner.devices.discovery import rediscover
from kernelgate_runner.environments import space
from kernelgate_runner.environments.sandboxed import Host
from kernelgate_runner.environments.workdir import folder_name, is_locked, locked
from kernelgate_runner.redaction import redact

_REDISCOVER_SECONDS = 600
_log = logging.getLogger(__name__)


class DeviceSlot:
    def __init__(self, host: Host, local: LocalDevice, announce: Callable[[], Awaitable[None]]) -> None:
        self.host = host
        self.local = local.in_sandbox() if host.sandboxed else local
        self.checked_at = -math.inf
        self.health_error: str | None = None
        self._shortage: str | None = None
        self._announce = announce
        self._driver_stamp = local.driver_stamp()
        self._discovered = time.monotonic()

    @property
    def id(self) -> str:
        return self.local.device.id

    @property
    def status(self) -> DeviceStatus:
        return DeviceStatus(device=self.local.device, sickness=self.health_error)

    def _lock_file(self, name: str) -> Path:
        return self.host.work.lock_file(folder_name(name, socket.gethostname()))

    @property
    def is_busy(self) -> bool:
        return is_locked(self._lock_file(self.local.lock_name))

    @asynccontextmanager
    async def turn(self, others: Iterable[str] = ()) -> AsyncIterator[None]:
        """Lock the hardware, and that with the lock names `others`, against all jobs of this work folder."""
        async with AsyncExitStack() as held:
            for name in sorted({self.local.lock_name, *others}):  # One order, so no deadlock.
                # Whoever waits holds the queue, so the lock's holder cannot take it again first.
                async with locked(self._lock_file(f"{name} queue")):
                    await held.enter_async_context(locked(self._lock_file(name)))
            yield

    async def check_health(self) -> str | None:
        """Run the health check and return its error, if any. Tell the bot of a change."""
        self._shortage = await space.shortage(self.host.work, self.host.settings)
        error = self._shortage or await self.host.check_health(self.local)
        before, self.health_error = self.health_error, error
        self.checked_at = time.monotonic()
        if self.health_error != before:
            if self.health_error:
                _log.warning("%s is out of service: %s", self.id, self.health_error)
            else:
                _log.info("%s is back in service", self.id)
            await self._announce()
        return self.health_error

    async def reset(self) -> None:
        """Run the reset command, if any, once no job is on a device that it would interrupt."""
        if self._shortage or not self.local.reset_command:
            return
        async with self.turn(self.local.reset_peers):
            _log.info("resetting %s", self.id)
            if failure := await self.local.reset():
                _log.warning("%s: %s", self.id, redact(failure))

    async def refresh(self) -> bool:
        """Return whether the driver has changed, and tell the bot if so."""
        stamp = self.local.driver_stamp()
        is_recent = time.monotonic() < self._discovered + _REDISCOVER_SECONDS
        if stamp is not None and stamp == self._driver_stamp and is_recent:
            return False
        before = self.local.device
        found = await asyncio.to_thread(rediscover, self.local, self.host.settings)
        self.local = found.in_sandbox() if self.host.sandboxed else found
        self._driver_stamp, self._discovered = stamp, time.monotonic()
        if self.local.device == before:
            return False
        _log.info("%s now has driver version %s", self.id, self.local.device.driver_version)
        await self._announce()
        return True
