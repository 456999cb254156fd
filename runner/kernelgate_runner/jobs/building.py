"""Run one build job: build a commit, and leave all that the build made with the bot."""

import asyncio
import stat
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from kernelgate.config.suite_types import SuiteType
from kernelgate.errors import KernelgateError
from kernelgate.model.jobs import BuildSpec
from kernelgate.model.protocol import Ending
from kernelgate.model.results import Problem, Report
from kernelgate_runner.adapters.base import SuiteError, Workspace
from kernelgate_runner.adapters.building import Build
from kernelgate_runner.adapters.ctest.project import Project
from kernelgate_runner.environments.archives import Manifest, Stamp, pack, printable, scan
from kernelgate_runner.environments.base import Checkout, Environment
from kernelgate_runner.environments.build_site import BuildSite


async def run_build(spec: BuildSpec, environment: Environment, emit: Callable[[Report], None]) -> Ending:
    try:
        checkout = await environment.checkout("head")
    except KernelgateError as error:
        emit(Report(problems=(Problem(summary=str(error), in_code=False),)))
        return Ending.GAVE_BACK
    except SuiteError as error:
        emit(_report_of(error, spec))
        return Ending.DONE
    site = checkout.build_site
    if not (site and site.publish):  # Only a runner with a sandbox asks for build jobs.
        return Ending.GAVE_BACK
    # The build serves every device, so it must not learn which ones this runner has.
    device = replace(environment.device, device=environment.device.device.model_copy(update={"features": ()}))
    workspace = Workspace(checkout, spec.suite, device, spec.suite.variants[spec.cell.variant])
    archive = checkout.root.parent / "build.tar.zst"
    try:
        checked_out = await asyncio.to_thread(scan, checkout.root)
        if spec.suite.type is SuiteType.CTEST:
            await Project(workspace).build(spec.selection)
        else:
            await Build(workspace).build()
        await asyncio.to_thread(_pack_changes, checkout, checked_out, site, archive)
        await site.publish(archive)
    except SuiteError as error:
        emit(_report_of(error, spec))
    except KernelgateError as error:
        emit(Report(problems=(Problem(summary=f"The build could not be kept: {error}", in_code=False),)))
    return Ending.DONE


def _report_of(error: SuiteError, spec: BuildSpec) -> Report:
    return Report(problems=(error.problem_at_base if spec.of_base else error.problem,))


def _pack_changes(
    checkout: Checkout, checked_out: Mapping[str, Stamp], site: BuildSite, archive: Path
) -> None:
    """Pack what a new checkout lacks. A file whose time a warm start has set back is no change."""
    root = checkout.root
    now, manifest = scan(root), site.manifest or Manifest()
    changed = [
        name
        for name, stamp in now.items()
        if stamp != checked_out.get(name)
        and not (name in checked_out and site.retimed.get(name) == (checked_out[name], stamp))
    ]
    # A file inside a folder that has gone, or has become a link, goes with that folder.
    folders = {"", *(name for name, stamp in now.items() if stat.S_ISDIR(stamp.mode))}
    removed = [name for name in checked_out.keys() - now.keys() if name.rpartition("/")[0] in folders]
    known = {"removed": tuple(filter(printable, removed)), "toolset": checkout.toolset}
    pack(root, changed, manifest.model_copy(update=known), archive)
