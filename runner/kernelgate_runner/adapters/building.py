"""A suite's `configure` and `build` commands."""

from collections.abc import Sequence
from pathlib import Path

from kernelgate_runner.adapters.base import SuiteError, Workspace
from kernelgate_runner.adapters.ctest.file_api import Target
from kernelgate_runner.adapters.excerpts import clipped, ending, first_build_error
from kernelgate_runner.environments.errors import DoubtfulError
from kernelgate_runner.environments.mounts import FIXED_ROOT
from kernelgate_runner.environments.network import lacked_network
from kernelgate_runner.processes.launcher import Finished

_WITH_COMPILER_CACHE = """
if cache=$(command -v ccache || command -v sccache); then
    for language in C CXX CUDA HIP; do
        name=CMAKE_${language}_COMPILER_LAUNCHER
        eval "export $name=\\"\\${$name-\\$cache}\\""
    done
fi
exec "$@"
"""


class Build:
    """Runs each command once at most. One that failed raises the same SuiteError whenever it is asked for."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._site = workspace.checkout.build_site
        self._failures: dict[str, SuiteError | None] = {}

    async def configure(self) -> None:
        await self._once("configure", [self._workspace.suite.configure])

    async def build(self, targets: Sequence[Target] = (), first: str | None = None) -> None:
        """Build. `targets` are CMake's, if they are known; `first` is a command for a part of the build."""
        if self._site and (failure := self._site.failure):
            raise SuiteError(failure.summary, failure.log, in_code=failure.in_code)
        await self.configure()
        commands, site = [first, self._workspace.suite.build], self._site
        if site and site.fresh and any(commands):
            from kernelgate_runner.adapters.incremental.warm import WarmBuild  # Most jobs build nothing.

            site.fresh = False
            warm = WarmBuild(self._workspace.checkout, site, self.run)
            await warm.begin()
            await self._once("build", commands)
            if await warm.must_repeat():
                del self._failures["build"]
                await self._once("build", commands)
            await warm.finish(targets)
        await self._once("build", commands)

    async def run(self, *argv: str | Path) -> Finished:
        """Run a program as the build's commands are run."""
        workspace, site = self._workspace, self._site
        if site is None:
            return await workspace.run(*argv, timeout=workspace.suite.build_timeout)
        return await site.launcher.run(
            ["sh", "-c", _WITH_COMPILER_CACHE, "sh", *map(str, argv)],
            cwd=workspace.checkout.root,
            env={**site.env, **workspace.env},
            timeout=workspace.suite.build_timeout,
        )

    async def _once(self, step: str, commands: Sequence[str | None]) -> None:
        if step not in self._failures and not (self._site and self._site.built):
            failure = None
            for command in filter(None, commands):
                failure = failure or await self._attempt(step, command)
            self._failures[step] = failure
        if failure := self._failures.get(step):
            raise failure

    async def _attempt(self, step: str, command: str) -> SuiteError | None:
        checkout, seconds = self._workspace.checkout, self._workspace.suite.build_timeout
        # With -e, a command of several lines stops at the first that fails.
        done = await self.run("sh", "-ec", command)
        log = clipped(done.output)
        if done.timed_out:
            return DoubtfulError(f"The {step} step did not finish in {seconds:g} s (`build_timeout`)", log)
        if not checkout.setup_is_intact():
            return SuiteError(f"The {step} step changed $KERNELGATE_ENV, which only `setup` may write", log)
        if done.exit_code == 0:
            return None
        if checkout.launcher.offline and lacked_network(done.output):
            advice = "download in `setup`, as far as the runner's `sandbox.setup_network` allows"
            return SuiteError(f"The {step} step failed for want of the network; {advice}", log, in_code=False)
        cause = first_build_error(done.output.replace(f"{checkout.root}/", "").replace(f"{FIXED_ROOT}/", ""))
        error = DoubtfulError if lacked_network(done.output) else SuiteError
        return error(f"The {step} step failed: {cause or 'it ' + ending(done.exit_code)}", log)
