"""Where a leased job runs: fetched checkouts, each side in a sandbox of its own."""

import asyncio
import logging
from dataclasses import replace
from pathlib import Path

from kernelgate.errors import KernelgateError
from kernelgate.model.protocol import Lease
from kernelgate_runner.agent.slot import DeviceSlot
from kernelgate_runner.environments.base import Checkout, LocalDevice, Side
from kernelgate_runner.environments.checkout import Mirror, check_out_submodules
from kernelgate_runner.environments.sandbox import Folders
from kernelgate_runner.environments.workdir import folder_name
from kernelgate_runner.redaction import redact

_log = logging.getLogger(__name__)


class SandboxedEnvironment:
    def __init__(self, slot: DeviceSlot, lease: Lease, folder: Path) -> None:
        self._slot = slot
        self._lease = lease
        self._folder = folder
        self._checkouts: dict[Side, Checkout | KernelgateError] = {}
        self._making = {"head": asyncio.Lock(), "base": asyncio.Lock()}
        self.mirror = Mirror(lease.source, lease.source.clone_url, slot.host.work.root / "mirrors")
        self.cleared = asyncio.Event()
        """Set once the device has passed its health check. The fetch need not wait for it; the job does."""
        self.notes: list[str] = []
        """What is missing from the checkouts."""

    @property
    def device(self) -> LocalDevice:
        return self._slot.local

    async def check_health(self) -> str | None:
        return await self._slot.check()

    async def checkout(self, side: Side) -> Checkout:
        async with self._making[side]:
            if side not in self._checkouts:
                try:
                    self._checkouts[side] = await self._make(side)
                except (KernelgateError, OSError) as error:
                    self._checkouts[side] = KernelgateError(f"cannot check out the {side} commit: {error}")
        await self.cleared.wait()
        made = self._checkouts[side]
        if isinstance(made, KernelgateError):
            raise made
        return made

    async def _make(self, side: Side) -> Checkout:
        source, trusted, host = self._lease.source, self._lease.trusted, self._slot.host
        sha = source.head if side == "head" else source.base
        if sha is None:
            raise KernelgateError("this job has no merge base")
        root, scratch, home, cache = (self._folder / side / n for n in ("src", "scratch", "home", "cache"))
        if trusted:
            cache = host.work.cache(folder_name(source.repository, source.clone_url), side)
        for folder in (scratch, home, cache):
            folder.mkdir(parents=True, exist_ok=True)
        await self.mirror.check_out(sha, root)
        # What an outsider names as a submodule is not kept after the job.
        mirror = self.mirror if trusted else replace(self.mirror, folder=self._folder)
        for note in await check_out_submodules(mirror, root):
            _log.warning("job %d: %s", self._lease.job, redact(note), extra={"job": self._lease.job})
            self.notes.append(f"{side}: {note}")
        folders = Folders(home=home, cache=cache, writable=(root, scratch), readable=self.device.paths)
        return Checkout(root, scratch, host.launcher(folders))
