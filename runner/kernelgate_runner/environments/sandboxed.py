"""The environment of a leased job: fetched checkouts, each side in a sandbox of its own."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from kernelgate.digest import digest
from kernelgate.errors import KernelgateError
from kernelgate.model.jobs import TestSpec, build_recipe
from kernelgate.model.protocol import Lease
from kernelgate_runner.devices.base import LocalDevice
from kernelgate_runner.environments.base import Checkout, Side, suite_of
from kernelgate_runner.environments.build_site import open_build_site
from kernelgate_runner.environments.caches import ScopedCaches
from kernelgate_runner.environments.checkout import Mirror
from kernelgate_runner.environments.images.naming import JobImages
from kernelgate_runner.environments.mounts import FIXED_ROOT
from kernelgate_runner.environments.permits import permits_of
from kernelgate_runner.environments.record_cache import drivers_only
from kernelgate_runner.environments.sandbox import Folders, Sandbox, Unconfined
from kernelgate_runner.environments.setup import files_under
from kernelgate_runner.environments.sources import Sources, TokenFor
from kernelgate_runner.environments.toolsets import Toolsets
from kernelgate_runner.environments.workdir import WorkDir
from kernelgate_runner.processes.launcher import Launcher
from kernelgate_runner.redaction import redact
from kernelgate_runner.settings import RunnerSettings


@dataclass(frozen=True)
class Host:
    """A runner's machine: its work folder, and whether it has a sandbox."""

    settings: RunnerSettings
    work: WorkDir
    sandboxed: bool

    def launcher(self, folders: Folders) -> Launcher:
        return (Sandbox if self.sandboxed else Unconfined)(self.settings, folders)

    async def check_health(self, device: LocalDevice, cache: Path | None = None) -> str | None:
        """Check the device from a sandbox, so that the check fails wherever a job could not reach it."""
        try:
            async with self.work.temporary() as scratch, self.work.cache_entry("health") as own:
                folders = Folders(home=scratch, cache=cache or own, readable=device.paths)
                health_error = await device.check_health(self.launcher(folders), scratch)
        except OSError as error:
            health_error = f"the health check could not start: {error}"
        return health_error and redact(health_error)


class Slot(Protocol):
    """What the environment needs of the agent's device slot."""

    host: Host

    @property
    def local(self) -> LocalDevice: ...

    async def check_health(self) -> str | None: ...


class SandboxedEnvironment:
    def __init__(
        self, slot: Slot, lease: Lease, folder: Path, renew_token: TokenFor, held: AsyncExitStack
    ) -> None:
        self._renew_token = renew_token
        self._slot = slot
        self._lease = lease
        self._folder = folder
        self._checkouts: dict[Side, Checkout | KernelgateError] = {}
        self._making = {"head": asyncio.Lock(), "base": asyncio.Lock()}
        self.mirror = Mirror(lease.source, lease.source.clone_url, slot.host.work.root / "mirrors")
        self.images = JobImages(slot.host.settings.images.registries, slot.host.sandboxed)
        self._held = held
        self.prepare: Callable[[Side, Checkout], Awaitable[Checkout]] | None = None
        """The last step in making a checkout."""
        self.cleared = asyncio.Event()
        """Set once the job may start, after any health check. The fetch does not wait for it."""

    @property
    def device(self) -> LocalDevice:
        return self._slot.local

    async def check_health(self) -> str | None:
        return await self._slot.check_health()

    async def checkout(self, side: Side, *, early: bool = False) -> Checkout:
        async with self._making[side]:
            if side not in self._checkouts:
                try:
                    self._checkouts[side] = await self._make(side)
                except (KernelgateError, OSError) as error:
                    self._checkouts[side] = KernelgateError(f"cannot check out the {side} commit: {error}")
        made = self._checkouts[side]
        if not early or isinstance(made, KernelgateError):
            await self.cleared.wait()
        if isinstance(made, KernelgateError):
            raise made
        return made

    async def _make(self, side: Side) -> Checkout:
        source, trusted, host = self._lease.source, self._lease.trusted, self._slot.host
        sha = source.head if side == "head" else source.base
        if sha is None:
            raise KernelgateError("this job has no merge base")
        root, scratch, home = (self._folder / side / name for name in ("src", "scratch", "home"))
        caches = ScopedCaches(
            host.work, source, self._lease.scopes.get(side), self._folder / side, self._held
        )
        # Both sides of a branch's run have one scope. A cache that the head has spoiled would excuse it.
        shares_scope = side == "base" and caches.scope == self._lease.scopes.get("head")
        cache = await caches.seeded("base-kernels" if shares_scope else "kernels")
        for folder in (scratch, home):
            folder.mkdir(parents=True, exist_ok=True)
        if side == "base":  # It is fetched late, and the lease's token lasts an hour at most.
            renewed = source.model_copy(update={"token": (await self._renew_token(None)).token})
            self.mirror = replace(self.mirror, source=renewed)
        await self.mirror.check_out(sha, root, merged=side == "head")
        # What an outsider names as a submodule is not kept after the job.
        mirrors = self.mirror.folder if trusted else self._folder
        await Sources(self.mirror, host.settings.git_hosts, mirrors, self._renew_token).complete(root)
        folders = Folders(home=home, cache=cache, writable=(root, scratch), readable=self.device.paths)
        if side == "head" and isinstance(job := self._lease.spec, TestSpec) and job.record:
            own = drivers_only(cache, scratch / "cache")
            folders = replace(folders, cache=own, writable=(*folders.writable, cache))
        checkout = Checkout(root, scratch, host.launcher(folders), pass_env=host.settings.sandbox.pass_env)
        suite, permits = suite_of(self._lease.spec, side), permits_of(self._lease, side, host.settings)
        plain = Sandbox if host.sandboxed else Unconfined
        toolsets = Toolsets(host.settings, host.work, permits, plain, self.images, self._held)
        checkout = await toolsets.equip(checkout, suite, folders, self.device, lambda: files_under(root))
        if suite and (suite.configure or suite.build) and isinstance(sandbox := checkout.launcher, Sandbox):
            spec = self._lease.spec
            # A build job's archive stays with the bot. A build for one device stays here.
            shelf = digest(build_recipe(suite, spec.cell.variant), self.device.device.id)
            site = await open_build_site(caches, root, sandbox, shelf if spec.needs_device else None)
            linked = sandbox.with_mounts(("--symlink", root, FIXED_ROOT))
            checkout = replace(checkout, launcher=linked, build_site=site)
        return await self.prepare(side, checkout) if self.prepare else checkout
