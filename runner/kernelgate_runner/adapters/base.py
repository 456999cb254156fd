"""The interface that each suite type's adapter implements."""

import os
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kernelgate.config.models import Suite, Variant
from kernelgate.model.results import ListedTest, Result
from kernelgate_runner.adapters.dealing import Dealer
from kernelgate_runner.adapters.footprints import Footprints
from kernelgate_runner.adapters.leftovers import Leftovers
from kernelgate_runner.devices.base import LocalDevice
from kernelgate_runner.environments.base import Checkout
from kernelgate_runner.environments.errors import SuiteError as SuiteError
from kernelgate_runner.processes.launcher import Finished

_LAYERS = "OPENCL_LAYERS"


class NoTestsError(SuiteError):
    """The suite holds no test. Only the merge base can tell whether they were deleted or lost."""


@dataclass(frozen=True)
class Workspace:
    """One suite, in one checkout, on one device, in one variant."""

    checkout: Checkout
    suite: Suite
    device: LocalDevice
    variant: Variant
    leftovers: Leftovers = field(default_factory=Leftovers, compare=False)
    dealer: Dealer = field(default_factory=Dealer, compare=False, kw_only=True)
    records: bool = False
    """`Adapter.footprints` will be asked for, so an adapter may watch its first run."""
    overridden: frozenset[str] = field(default=frozenset(), kw_only=True)
    """The ids of tests to run in spite of what switches them off, if `Adapter.can_override`."""

    @property
    def features(self) -> frozenset[str]:
        return frozenset((*self.device.device.features, *self.variant.features))

    @property
    def env(self) -> Mapping[str, str]:
        """Return the variables for every program of the job. A variant cannot override the device's."""
        layers = ":".join(filter(None, (env.get(_LAYERS) for env in (self.variant.env, self.device.env))))
        return {
            "PYTHONHASHSEED": os.environ.get("PYTHONHASHSEED", "").replace("random", "") or "0",
            **self.leftovers.env,
            **self.device.cache_env(
                own_pyopencl=bool(self.suite.build or self.suite.python or self.checkout.toolset)
            ),
            **self.variant.env,
            **self.device.env,
            **({_LAYERS: layers} if layers else {}),
            "KERNELGATE_FEATURES": " ".join(sorted(self.features)),
        }

    def before_tests(self) -> None:
        """Note that the build is over and tests are about to start. Call it before reading `env`."""
        self.leftovers.watch(self.checkout)

    async def run(self, *argv: str | Path, timeout: float, env: Mapping[str, str] | None = None) -> Finished:
        """Run a program in the checkout's root, with the job's variables and those of `env`."""
        whole = {**self.env, **(env or {})}
        return await self.checkout.launcher.run(
            [*map(str, argv)], cwd=self.checkout.root, env=whole, timeout=timeout
        )


@dataclass(frozen=True)
class Reach:
    """The tests that the build system traces changed files to, and the files that reach none."""

    tests: frozenset[str]
    unreached: tuple[str, ...] = ()


class Adapter(ABC):
    """Lists and runs one suite's tests, building when first needed. Any method may raise SuiteError."""

    can_override = False
    """Whether `run` heeds `Workspace.overridden`. A test whose skip cannot be lifted is reported as off."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.installed: tuple[str, ...] = ()
        """The folders of the checkout's packages for which tests get an installed copy. Listing sets it."""
        self.narrows = True
        """False if `run` executes the whole suite, whichever tests it is given."""

    async def warm_up(self) -> None:  # noqa: B027
        """Start what needs neither the device nor the project's code, while the device is being checked."""

    @abstractmethod
    async def list_tests(self, paths: Sequence[str] | None = None) -> list[ListedTest]:
        """Return every test, on or off. With `paths`, tests of other files may be left out."""

    @abstractmethod
    def run(self, tests: Sequence[ListedTest]) -> AsyncGenerator[Result, None]:
        """Run listed tests as the project's tool would, in this order where the tool allows.

        Build, call `workspace.before_tests()`, then run. Tests share a process where the tool has them do so,
        and only a crash or a timeout restarts it; after one, no test starts until the caller asks for the
        next result. The job deals with a failure that spoils later tests: it calls `reset`, and then this
        again with fewer tests. The caller may stop early. `Result` says what a failure must hold.
        """

    def deal(self, tests: Sequence[ListedTest]) -> Mapping[str, int]:
        """Return the worker that `run` gives each listed test, if tests share the processes of several."""
        return {}

    async def reach(self, changed: Sequence[str]) -> Reach | None:
        """Trace changed files to tests. None means that this suite type cannot, so everything runs."""
        return None

    async def footprints(self, tests: Sequence[ListedTest]) -> Footprints | None:
        """Return what the tests used, or None if this suite type cannot tell.

        It is called once, after the first `run`. An adapter may watch that run, or run the tests again.
        A SuiteError says why there is no record, and has no bearing on the verdict.
        """
        return None

    async def environment(self, names: Collection[str]) -> Mapping[str, str]:
        """Return today's values for the `names` in a record's `environment`. It is called after listing."""
        return {}

    async def reset(self) -> None:
        """Give the next `run` fresh processes, empty caches, and none of the files that tests have made."""
        await self.close()
        await self.workspace.leftovers.clear()

    async def close(self) -> None:  # noqa: B027
        """End any process that was kept warm."""
