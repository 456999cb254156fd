"""The runner: a loop for each device, which asks the bot for work and does it."""

import asyncio
import logging
import math
import time
from collections.abc import Coroutine, Iterable, Sequence
from contextlib import AsyncExitStack
from typing import Any

from kernelgate.engine.fleet import ONLINE_SECONDS
from kernelgate.errors import KernelgateError
from kernelgate.model.protocol import CAPABILITIES, Ending, Hello, Lease, LeaseRequest
from kernelgate_runner.agent.builder import BuilderSlot
from kernelgate_runner.agent.client import Client, UnreadableAnswerError, connect
from kernelgate_runner.agent.lease import LeaseRun
from kernelgate_runner.agent.slot import DeviceSlot
from kernelgate_runner.devices.base import LocalDevice
from kernelgate_runner.devices.discovery import NoDeviceError, chosen_devices
from kernelgate_runner.environments.sandbox import sandbox_problem
from kernelgate_runner.environments.sandboxed import Host
from kernelgate_runner.environments.workdir import open_work_dir
from kernelgate_runner.processes.racing import running, unless
from kernelgate_runner.redaction import hiding
from kernelgate_runner.settings import RunnerSettings

_ONCE_RETRY_SECONDS = 60
_PAUSE_SECONDS = 1
_LONGEST_RECOVERY_PAUSE = 60
_REMINDER_SECONDS = ONLINE_SECONDS / 3
_log = logging.getLogger(__name__)


class Shutdown:
    """Requests to stop. The first lets running jobs finish; the second gives them back."""

    def __init__(self) -> None:
        self.draining = asyncio.Event()
        self.giving_back = asyncio.Event()

    def request(self) -> None:
        if self.draining.is_set():
            _log.info("stopping now: running jobs go back to the bot")
            self.giving_back.set()
        else:
            _log.info("stopping once running jobs are done; signal again to give them back")
            self.draining.set()


async def run_agent(
    settings: RunnerSettings,
    token: str,
    *,
    once: bool = False,
    only: Sequence[str] = (),
    shutdown: Shutdown | None = None,
    devices: Sequence[LocalDevice] | None = None,
    poll_seconds: float = 25,
) -> None:
    """Work until told to stop. `only` names device ids; `devices` saves looking for them.

    Raises KernelgateError when the bot refuses this runner. Cancelling it kills running jobs, unannounced.
    """
    with hiding(token):
        async with (
            connect(settings.url, token, _ONCE_RETRY_SECONDS if once else math.inf) as client,
            open_work_dir(settings.work_dir) as work,
            running(sandbox_problem(settings)) as trial,
        ):
            try:
                devices = devices or await asyncio.to_thread(chosen_devices, settings, only)
            except NoDeviceError as error:
                if once or only or await trial:
                    raise
                _log.warning("taking only build jobs: %s", error)
                devices = []
            if problem := await trial:
                _log.warning("jobs run without a sandbox, so only trusted authors' are taken: %s", problem)
            agent = _Agent(
                client, Host(settings, work, not problem), devices, shutdown or Shutdown(), poll_seconds
            )
            await agent.run(once=once)


class _Agent:
    def __init__(
        self,
        client: Client,
        host: Host,
        devices: Sequence[LocalDevice],
        shutdown: Shutdown,
        poll_seconds: float,
    ) -> None:
        self._client = client
        self._host = host
        self._shutdown = shutdown
        self._poll_seconds = poll_seconds
        self._slots = [DeviceSlot(host, device, self._announce) for device in devices]
        self._announcing = asyncio.Lock()
        self._greeted = False
        self._builder: BuilderSlot | None = None

    async def run(self, *, once: bool) -> None:
        if self._host.sandboxed and not once:  # Only a sandbox gives a build the same path on every runner.
            self._builder = BuilderSlot(self._host, [slot.local for slot in self._slots])
        await unless(self._shutdown.draining, self._greet())
        slots = [*self._slots, *filter(None, [self._builder])]
        if once:
            await self._one_job()
        else:
            await _together([*map(self._serve, slots), unless(self._shutdown.draining, self._remind())])

    def _hello(self) -> Hello:
        return Hello(
            devices=tuple(slot.status for slot in self._slots),
            sandboxed=self._host.sandboxed,
            capabilities=CAPABILITIES,
            builder=self._builder and self._request(self._builder, 0),
        )

    def _request(self, slot: DeviceSlot, seconds: float) -> LeaseRequest:
        return LeaseRequest(
            device=slot.local.device,
            sandboxed=self._host.sandboxed,
            capabilities=slot.capabilities if isinstance(slot, BuilderSlot) else CAPABILITIES,
            wait_seconds=seconds,
        )

    async def _greet(self) -> None:
        # Hardware that another runner is using gets its check before its first job here.
        await _together([self._check(slot) for slot in self._slots if not slot.is_busy])
        welcome = await self._client.hello(self._hello())
        self._greeted = True
        self._builder = self._builder if welcome.gives_builds else None
        if not (self._slots or self._builder):
            raise KernelgateError("this machine has no device, and the bot is too old to give it build jobs")
        devices = ", ".join(slot.id for slot in self._slots) or "no device"
        _log.info("%s is serving %s on %s", welcome.runner, ", ".join(welcome.repositories), devices)

    async def _check(self, slot: DeviceSlot) -> None:
        async with slot.turn():
            await slot.check_health()

    async def _announce(self) -> None:
        async with self._announcing:  # Else an older state could arrive last.
            if self._greeted:
                await self._client.hello(self._hello())

    async def _remind(self) -> None:
        """Keep announcing a sick device. It asks for no work, so the bot would take it to be offline."""
        while True:
            await asyncio.sleep(_REMINDER_SECONDS)
            if any(slot.health_error for slot in self._slots):
                await self._announce()

    async def _serve(self, slot: DeviceSlot) -> None:
        draining = self._shutdown.draining
        while not draining.is_set():
            lease = await unless(draining, self._next_lease(slot))
            if lease and await self._run(slot, lease) is Ending.GAVE_BACK:
                # The bot may offer the same job again at once.
                await unless(draining, asyncio.sleep(_PAUSE_SECONDS))

    async def _next_lease(self, slot: DeviceSlot) -> Lease | None:
        if time.monotonic() >= slot.checked_at + self._poll_seconds and not slot.is_busy:
            await self._check(slot)  # Else a broken device would look online until it got a job.
        pause = _PAUSE_SECONDS
        while slot.health_error and await self._recover(slot):
            await asyncio.sleep(pause)
            pause = min(pause * 2, _LONGEST_RECOVERY_PAUSE)
        await slot.refresh()
        try:
            return await self._ask(slot, self._poll_seconds)
        except UnreadableAnswerError as error:
            # One odd job must not stop the others. Asking again gives it up.
            _log.error("%s", error)
            await asyncio.sleep(_PAUSE_SECONDS)
            return None

    async def _recover(self, slot: DeviceSlot) -> str | None:
        await slot.reset()
        async with slot.turn():
            await slot.refresh()
            return await slot.check_health()

    async def _ask(self, slot: DeviceSlot, seconds: float) -> Lease | None:
        asked = time.monotonic()
        lease = await self._client.lease(self._request(slot, seconds))
        if not lease:  # A bot that is shutting down answers at once.
            await asyncio.sleep(asked + min(seconds, _PAUSE_SECONDS) - time.monotonic())
        return lease

    async def _run(self, slot: DeviceSlot, lease: Lease) -> Ending | None:
        return await LeaseRun(self._client, slot, self._slots, lease, self._shutdown.giving_back).run()

    async def _one_job(self) -> None:
        if self._shutdown.draining.is_set():
            return
        if found := await unless(self._shutdown.draining, self._first_lease()):
            slot, lease = found
            await self._run(slot, lease)
            if slot.health_error:
                await unless(self._shutdown.giving_back, slot.reset())
        else:
            _log.info("no job came for this runner's devices")

    async def _first_lease(self) -> tuple[DeviceSlot, Lease] | None:
        """Ask for one job, for each device in turn: two that asked at once could get two jobs."""
        healthy = [s for s in self._slots if not (s.health_error and await self._recover(s))]
        if not healthy:
            reasons = "; ".join(f"{slot.id}: {slot.health_error}" for slot in self._slots)
            raise KernelgateError(f"no device is healthy ({reasons})")
        healthy.sort(key=lambda slot: slot.is_busy)
        give_up = time.monotonic() + self._poll_seconds
        seconds = self._poll_seconds if len(healthy) == 1 else 0
        while True:
            for slot in healthy:
                if lease := await self._ask(slot, seconds):
                    return slot, lease
            if len(healthy) == 1 or time.monotonic() >= give_up:
                return None
            seconds = _PAUSE_SECONDS / len(healthy)


async def _together(works: Iterable[Coroutine[Any, Any, None]]) -> None:
    """Run coroutines concurrently. The first error cancels the others, and is raised as it is."""
    async with AsyncExitStack() as stack:
        await asyncio.gather(*[await stack.enter_async_context(running(work)) for work in works])
