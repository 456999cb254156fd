"""What every suite type can do."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Mapping, Sequence
from dataclasses import dataclass

from kernelgate.config.models import Suite, Variant
from kernelgate.model.results import ListedTest, Problem, Result
from kernelgate_runner.environments.base import Checkout, LocalDevice


class SuiteError(Exception):
    """The suite could not be built or listed, or its report cannot be believed."""

    def __init__(self, summary: str, log: str = "", *, in_code: bool = True) -> None:
        super().__init__(summary)
        self.problem = Problem(summary=summary, log=log, in_code=in_code)


class NoTestsError(SuiteError):
    """The suite holds no test. Only the merge base can tell whether they were deleted or lost."""


@dataclass(frozen=True)
class Workspace:
    """One suite, in one checkout, on one device, in one variant."""

    checkout: Checkout
    suite: Suite
    device: LocalDevice
    variant: Variant

    @property
    def features(self) -> frozenset[str]:
        return frozenset((*self.device.device.features, *self.variant.features))

    @property
    def env(self) -> Mapping[str, str]:
        """Added to every program of the job. The device's come last, so a variant cannot switch devices."""
        # pyopencl's caches miss changes to headers, except on PoCL, and changes to pyopencl itself.
        may_be_stale = self.device.device.driver != "pocl" or self.suite.build or self.suite.python
        return {
            **({"PYOPENCL_NO_CACHE": "1"} if may_be_stale else {}),
            **self.variant.env,
            **self.device.env,
            "KERNELGATE_FEATURES": " ".join(sorted(self.features)),
        }


@dataclass(frozen=True)
class Reach:
    """What the build system says of some changed files."""

    tests: frozenset[str]
    unreached: tuple[str, ...] = ()


class Adapter(ABC):
    """Configures and builds when first needed. Any method may raise SuiteError."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.installed: tuple[str, ...] = ()
        """Once listed: the folders of the checkout's packages for which tests get an installed copy."""

    @abstractmethod
    async def list_tests(self, paths: Sequence[str] | None = None) -> list[ListedTest]:
        """Every test, on or off. With `paths`, tests of other files may be left out."""

    @abstractmethod
    def run(self, tests: Sequence[ListedTest]) -> AsyncGenerator[Result, None]:
        """Run listed tests, in this order where the tool allows. May be called again, for reruns.

        After a crash or a timeout, no test starts until the caller asks for the next result.
        """

    async def reach(self, changed: Sequence[str]) -> Reach | None:
        """None when this suite type cannot tell; then everything runs."""
        return None

    async def close(self) -> None:  # noqa: B027
        """End any process that was kept warm."""
