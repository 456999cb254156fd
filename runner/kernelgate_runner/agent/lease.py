"""Running one leased job, from the health check to the last update."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import AsyncExitStack, nullcontext
from functools import partial
from http import HTTPStatus

from kernelgate.errors import KernelgateError
from kernelgate.git.environment import basic_credentials
from kernelgate.model.protocol import STOPPED_AT_LIMIT, Ending, Lease, SubmoduleToken
from kernelgate.model.results import Problem, Report
from kernelgate_runner.agent.aftercare import blames_caches, tidy_caches
from kernelgate_runner.agent.bounds import Bounds, PastBoundError
from kernelgate_runner.agent.client import BotError, Client
from kernelgate_runner.agent.held_devices import HeldDevices
from kernelgate_runner.agent.job_files import JobFiles
from kernelgate_runner.agent.slot import DeviceSlot
from kernelgate_runner.agent.transfers import Transfers
from kernelgate_runner.agent.uplink import Uplink
from kernelgate_runner.environments.sandboxed import SandboxedEnvironment
from kernelgate_runner.jobs.execute import execute
from kernelgate_runner.processes.racing import running, unless
from kernelgate_runner.processes.usage import current_usage, tracking_usage
from kernelgate_runner.redaction import hiding, redact

_GIVE_BACK_SECONDS = 5
_log = logging.getLogger(__name__)


class LeaseRun:
    def __init__(
        self,
        client: Client,
        slot: DeviceSlot,
        slots: Sequence[DeviceSlot],
        lease: Lease,
        give_back: asyncio.Event,
    ) -> None:
        self._slots = slots
        self._client = client
        self._slot = slot
        self._lease = lease
        self._give_back = give_back
        self._uplink = Uplink(client, lease)

    async def run(self) -> Ending | None:
        """Run the job and return how it ended, or None if the lease was lost."""
        with tracking_usage() as usage:
            ending = await self._run()
            await unless(
                self._give_back, tidy_caches(self._slot, usage, on_device=self._lease.spec.needs_device)
            )
            return ending

    async def _run(self) -> Ending | None:
        source = self._lease.source
        self._log(
            logging.INFO, f"{source.repository}@{source.head[:12]}, suite {self._lease.spec.cell.suite}"
        )
        with hiding(source.token, basic_credentials(source.token)):
            try:
                # Cleaning up can take long, so it comes after the ending is sent.
                async with AsyncExitStack() as cleanup:
                    ending = await self._run_and_report(cleanup)
                    self._log(logging.INFO, ending.replace("_", " "))
                    return ending
            except BotError as error:
                if error.ends_runner:
                    raise
                gone = error.status == HTTPStatus.GONE
                self._log(
                    logging.INFO if gone else logging.ERROR, "cancelled" if gone else f"dropped: {error}"
                )
                return None

    async def _run_and_report(self, cleanup: AsyncExitStack) -> Ending:
        async with running(self._uplink.stream()) as stream:
            async with running(unless(self._give_back, self._attempt(cleanup))) as work:
                await asyncio.wait([stream, work], return_when=asyncio.FIRST_COMPLETED)
                if stream.done():
                    stream.result()
                ending = work.result() or Ending.GAVE_BACK
            self._uplink.end(ending)
            await unless(self._give_back, asyncio.wait([stream]))
            await asyncio.wait([stream], timeout=_GIVE_BACK_SECONDS)
            if not stream.done():
                raise BotError("the bot did not answer before the runner stopped")
            stream.result()
            return ending

    async def _attempt(self, cleanup: AsyncExitStack) -> Ending:
        host = self._slot.host
        if not (self._lease.trusted or host.sandboxed):
            self._log(logging.WARNING, "an outsider's code needs the sandbox")
            return Ending.GAVE_BACK
        try:
            held = HeldDevices(self._slot, self._slots, self._lease)
        except KernelgateError as error:
            self._log(logging.WARNING, str(error))
            self._uplink.emit(Report(problems=(Problem(summary=str(error), in_code=False),)))
            return Ending.DONE
        minutes = host.settings.sandbox.job_minutes
        async with held.turn() if self._lease.spec.needs_device else nullcontext():
            try:
                async with asyncio.timeout(minutes * 60) as limit:
                    current_usage().ends_at = time.monotonic() + minutes * 60
                    folder = await cleanup.enter_async_context(host.work.temporary())
                    environment = SandboxedEnvironment(
                        held, self._lease, folder, partial(self._renew_token, cleanup), cleanup
                    )
                    files = JobFiles(Transfers(self._client, self._lease), folder)
                    environment.prepare = files.prepare
                    cleanup.push_async_callback(environment.mirror.collect_garbage)
                    return await Bounds(host, current_usage()).enforce(
                        self._execute(environment, held, files)
                    )
            except BotError:
                raise
            except PastBoundError as error:
                self._log(logging.ERROR, str(error))
                self._uplink.emit(Report(problems=(Problem(summary=str(error), in_code=False),)))
                return Ending.DONE
            except Exception as error:
                summary = (
                    f"{STOPPED_AT_LIMIT} of {minutes:g} minutes"
                    if limit.expired()
                    else f"The runner failed: {type(error).__name__}: {error}"
                )
                self._log(logging.ERROR, summary, traceback=not limit.expired())
                self._uplink.emit(Report(problems=(Problem(summary=summary, in_code=False),)))
                return Ending.DONE

    async def _execute(self, environment: SandboxedEnvironment, held: HeldDevices, files: JobFiles) -> Ending:
        spec, hints = self._lease.spec, self._lease.hints
        async with running(execute(spec, hints, environment, partial(self._emit, files))) as job:
            if spec.needs_device and not await self._device_is_fit(held):
                return Ending.GAVE_BACK
            environment.cleared.set()
            ending = await job
        if files.lacks_build:
            return Ending.GAVE_BACK
        self._uplink.emit(await files.finish())
        return ending

    async def _renew_token(self, cleanup: AsyncExitStack, submodule: str | None) -> SubmoduleToken:
        """Return a new token for git. If the bot is away or too old to give one, the lease's has to do."""
        try:
            answer = await self._client.clone_token(self._lease, submodule)
        except BotError:
            return SubmoduleToken(token=self._lease.source.token)
        cleanup.enter_context(hiding(answer.token, basic_credentials(answer.token)))
        return answer

    async def _device_is_fit(self, held: HeldDevices) -> bool:
        """Return whether the device is healthy, and still has the driver that the lease was given for."""
        async with running(held.check_health()) as error, running(held.refresh()) as changed:
            return not any([await error, await changed])

    def _emit(self, files: JobFiles, piece: Report) -> None:
        current_usage().distrusts_caches |= blames_caches(piece)
        self._uplink.emit(files.without_record(piece))

    def _log(self, level: int, text: str, *, traceback: bool = False) -> None:
        job = self._lease.job
        message = f"job {job} on {self._slot.id}: {redact(text)}"
        _log.log(level, message, extra={"job": job}, exc_info=traceback)
