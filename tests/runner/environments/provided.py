"""A folder of files with a suite's tools, in the real sandbox, as a leased job would have them."""

import tempfile
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from kernelgate.config.models import Suite
from kernelgate.engine.run import Purpose
from kernelgate.engine.scopes import base_scope, head_scope
from kernelgate.model.jobs import Cell, Selection, TestSpec
from kernelgate.model.protocol import CloneSource, Lease
from kernelgate_runner.environments.base import Checkout
from kernelgate_runner.environments.images.naming import JobImages
from kernelgate_runner.environments.permits import permits_of
from kernelgate_runner.environments.sandbox import Folders, Sandbox
from kernelgate_runner.environments.setup import files_under
from kernelgate_runner.environments.toolsets import Toolsets
from kernelgate_runner.environments.workdir import open_work_dir
from kernelgate_runner.settings import RunnerSettings
from tests.support.needs import need_program
from tests.support.suites import DEVICE


def lease(subject="1", *, trusted=True, purpose=Purpose.CHANGE, repository="acme/kernels"):
    scope = head_scope(purpose, subject, "main", trusted=trusted)
    return Lease(
        id="lease",
        job=1,
        seconds=60,
        trusted=trusted,
        source=CloneSource(repository=repository, clone_url="http://127.0.0.1:1", token="", head="0" * 40),
        spec=TestSpec(cell=Cell("unit", "any", "default"), suite=None, selection=Selection()),
        scopes={"head": scope, "base": base_scope(scope, beside_outsider=not trusted)},
    )


@asynccontextmanager
async def provided(folder, suite, files=None, *, leased=None, side="head", device=DEVICE, **settings):
    need_program("bwrap")
    settings = RunnerSettings(work_dir=folder / "work", **settings)
    async with open_work_dir(settings.work_dir) as work, AsyncExitStack() as held:
        job = Path(tempfile.mkdtemp(dir=work.own))
        root, scratch = job / "src", job / "scratch"
        for each in (root, scratch):
            each.mkdir()
        for name, text in (files or {}).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).symlink_to(text) if isinstance(text, Path) else (root / name).write_text(text)
        folders = Folders(home=scratch, cache=scratch, writable=(root,), readable=device.paths)
        permits = permits_of(leased or lease(), side, settings)
        toolsets = Toolsets(
            settings, work, permits, Sandbox, JobImages(settings.images.registries, True), held
        )
        checkout = Checkout(root, scratch, Sandbox(settings, folders))
        suite = Suite(**{"type": "pytest", "root": ".", **suite})
        yield await toolsets.equip(checkout, suite, folders, device, lambda: files_under(root))


async def output(folder, suite, script, files=None, **options):
    """Return what a shell script prints as a step of the suite."""
    async with provided(folder, suite, files, **options) as checkout:
        done = await checkout.launcher.run(["sh", "-c", script], cwd=checkout.root, env={}, timeout=60)
        return done.output.strip()
