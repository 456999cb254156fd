"""Giving a checkout its suite's `image`, `setup` and `python`, on a runner or on the user's machine."""

import asyncio
import os
import platform
import shutil
import sys
from collections.abc import Callable, Iterable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, replace

from kernelgate.config.models import Setup, Suite
from kernelgate.digest import digest
from kernelgate_runner.devices.base import LocalDevice
from kernelgate_runner.environments import setup
from kernelgate_runner.environments.base import Checkout
from kernelgate_runner.environments.errors import SuiteError
from kernelgate_runner.environments.images import cdi, opencl, pulling
from kernelgate_runner.environments.images.naming import JobImages
from kernelgate_runner.environments.images.system import ImageSandbox, with_driver
from kernelgate_runner.environments.permits import Permits
from kernelgate_runner.environments.sandbox import Folders, Sandbox
from kernelgate_runner.environments.workdir import WorkDir
from kernelgate_runner.processes.launcher import Launcher
from kernelgate_runner.settings import RunnerSettings

_FIND_PYTHON = 'for name; do command -v "$name" && exit; done; exit 1'
_SECONDS = 60


@dataclass
class Toolsets:
    """Provides images and environments, which stay in the cache while `held` is open."""

    settings: RunnerSettings
    work: WorkDir
    permits: Permits
    plain: Callable[[RunnerSettings, Folders], Launcher]
    """Makes a launcher on this machine's own system."""
    images: JobImages
    held: AsyncExitStack

    async def equip(
        self,
        checkout: Checkout,
        suite: Suite | None,
        folders: Folders,
        device: LocalDevice,
        files: Callable[[], Iterable[str]],
    ) -> Checkout:
        """Return the checkout with the suite's tools. `files` lists the commit's. Raise SuiteError."""
        if suite and (suite.image or suite.setup):
            try:
                checkout = await self._provide(checkout, suite, folders, device, files)
            except OSError as error:
                raise SuiteError(f"The suite's environment cannot be made: {error}", in_code=False) from None
        return with_own_python(checkout, suite)

    async def _provide(
        self,
        checkout: Checkout,
        suite: Suite,
        folders: Folders,
        device: LocalDevice,
        files: Callable[[], Iterable[str]],
    ) -> Checkout:
        name = await self.images.resolve(suite)
        image = name and await pulling.pull(name, self.work, self.held)
        key, installed = name.digest if name else "", None
        if step := suite.setup:
            inputs = await asyncio.to_thread(lambda: setup.read_inputs(step, checkout.root, files()))
            key = digest(key, setup.content_key(step, inputs))
            installed = await self._install(step, inputs, key, image, suite.build_timeout)
            folders = installed.shown_in(folders)
        launcher, passed, pythons = checkout.launcher, list(checkout.pass_env), []
        if image:
            driver = cdi.driver_for(device, self.settings.images.cdi_dirs)
            folders = replace(folders, readable=(*folders.readable, *opencl.driver_paths(device)))
            launcher = ImageSandbox(self.settings, folders, await with_driver(image, driver, self.work))
            self.images.notes += filter(
                None, [await opencl.check_image(image.name, device, launcher, checkout.root)]
            )
            checkout, pythons = replace(checkout, outside_image=checkout.launcher), ["python3", "python"]
        elif launcher.confined:
            launcher = Sandbox(self.settings, folders)
        if installed:
            env = installed.seen / "env"
            launcher.defaults = {**launcher.defaults, setup.VARIABLE: str(env)}
            launcher.bins, pythons = (f"{env}/bin",), [f"{env}/bin/python", f"{env}/bin/python3", *pythons]
            checkout = replace(checkout, setup_is_intact=installed.is_intact)
        asking = ["sh", "-c", _FIND_PYTHON, "sh", *pythons]
        found = await launcher.run(asking, cwd=checkout.root, env={}, timeout=_SECONDS)
        python = None if found.exit_code else found.output.strip().rpartition("\n")[2]
        passed += launcher.defaults
        return replace(checkout, launcher=launcher, pass_env=tuple(passed), python=python, toolset=key)

    async def _install(
        self, step: Setup, inputs: setup.Inputs, key: str, image: pulling.Image | None, seconds: float
    ) -> setup.Installed:
        options = self.settings.sandbox
        online = options.model_copy(update={"network": self.permits.no_network is None})
        settings = self.settings.model_copy(update={"sandbox": online})
        system = image and await with_driver(image, cdi.Driver(), self.work)

        def launcher(folders: Folders) -> Launcher:
            return ImageSandbox(settings, folders, system) if system else self.plain(settings, folders)

        confined = launcher(Folders(home=self.work.own, cache=self.work.own)).confined
        passed = [(name, os.environ.get(name)) for name in options.pass_env]
        given = (confined, options.network, options.setup_network, options.paths, passed)
        key = digest(self.permits.repository, key, given, None if image else _this_system())
        installer = setup.Installer(self.work, launcher, confined, self.permits.no_network, seconds)
        return await installer.provide(step, inputs, key, self.permits.scopes, self.held)


def with_own_python(checkout: Checkout, suite: Suite | None) -> Checkout:
    """Have the folder of the suite's `python` lead the checkout's PATH."""
    if suite and suite.python and "/" in (python := checkout.expanded(suite.python)):
        # A build may yet make it in the checkout, or the user has made it in the work tree.
        roots = filter(None, (checkout.launcher.inside(checkout.root), checkout.work_tree))
        own = (str((root / python).parent) for root in roots)
        checkout.launcher.bins = tuple(dict.fromkeys((*own, *checkout.launcher.bins)))
    return checkout


def _this_system() -> tuple[object, ...]:
    """Return what tells this system from the one that it was before an upgrade."""
    release = {}
    with suppress(OSError):
        release = platform.freedesktop_os_release()
    python = os.path.realpath(shutil.which("python3") or sys.executable)
    return platform.machine(), release, python, sys.prefix, sys.version
