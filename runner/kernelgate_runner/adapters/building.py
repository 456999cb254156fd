"""A suite's `configure` and `build` commands."""

from kernelgate_runner.adapters.base import SuiteError, Workspace
from kernelgate_runner.adapters.excerpts import clipped, ending, first_build_error
from kernelgate_runner.environments.network import lacked_network


class Build:
    """Runs each command once at most. One that failed raises the same SuiteError whenever it is asked for."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._failures: dict[str, SuiteError | None] = {}

    async def configure(self) -> None:
        await self._once("configure", self._workspace.suite.configure)

    async def build(self) -> None:
        await self.configure()
        await self._once("build", self._workspace.suite.build)

    async def _once(self, step: str, command: str | None) -> None:
        if command and step not in self._failures:
            self._failures[step] = await self._attempt(step, command)
        if failure := self._failures.get(step):
            raise failure

    async def _attempt(self, step: str, command: str) -> SuiteError | None:
        checkout, seconds = self._workspace.checkout, self._workspace.suite.build_timeout
        # With -e, a command of several lines stops at the first that fails.
        done = await self._workspace.run("sh", "-ec", command, timeout=seconds)
        log = clipped(done.output)
        if done.timed_out:
            return SuiteError(f"The {step} step did not finish in {seconds:g} s (`build_timeout`)", log)
        if not checkout.setup_is_intact():
            return SuiteError(f"The {step} step changed $KERNELGATE_ENV, which only `setup` may write", log)
        if done.exit_code == 0:
            return None
        if checkout.launcher.offline and lacked_network(done.output):
            advice = "download in `setup`, as far as the runner's `sandbox.setup_network` allows"
            return SuiteError(f"The {step} step failed for want of the network; {advice}", log, in_code=False)
        cause = first_build_error(done.output.replace(f"{checkout.root}/", ""))
        return SuiteError(f"The {step} step failed: {cause or 'it ' + ending(done.exit_code)}", log)
