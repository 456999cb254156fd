"""Every key of the repository config."""

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from kernelgate import limits

ANY_DEVICE = "any"
DEFAULT_VARIANT = "default"


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, use_attribute_docstrings=True)


class SuiteType(StrEnum):
    PYTEST = "pytest"
    LIT = "lit"
    CTEST = "ctest"
    COMMAND = "command"


class Workflow(Section):
    runs_on: tuple[str, ...] = Field(min_length=1)
    """The `runs-on` labels of the GitHub Actions runners that have this device."""
    file: str = "kernelgate-runner.yml"
    """The workflow's file name in `.github/workflows` on the default branch."""


class DeviceRule(Section):
    match: str
    """A feature expression, in lit's syntax."""
    required: bool = True
    """When false, the check does not wait for this device while no runner offers it."""
    wait_minutes: float = Field(default=360, gt=0, le=7 * 24 * 60)
    """How long a job waits while no runner offers this device."""
    workflow: Workflow | None = None
    """Start a GitHub Actions workflow for each job."""


PREDEFINED_DEVICES = {
    ANY_DEVICE: DeviceRule(match="!simulator"),
    "cpu": DeviceRule(match="cpu"),
    "gpu": DeviceRule(match="gpu"),
}


class Variant(Section):
    env: dict[str, str] = {}
    """Environment variables for building and running."""
    features: tuple[str, ...] = ()
    """Features added to the device's own."""
    tests: tuple[str, ...] = ()
    """Globs on test ids; when given, only these tests run in this variant."""


class Rule(Section):
    changed: tuple[str, ...] = Field(min_length=1)
    """Paths, in gitignore syntax."""
    run: tuple[str, ...] = Field(min_length=1)
    """Globs on the ids of the tests to run when one of those paths changes."""


class Suite(Section):
    type: SuiteType
    root: str
    """The folder that holds the tests."""
    sources: tuple[str, ...] = ()
    """A change here that no test is known to use runs the whole suite. Default: `root`."""
    config: tuple[str, ...] = ()
    """Test config besides the type's own; a change runs the whole suite and looks for lost tests."""
    include_dirs: tuple[str, ...] = ()
    """Where `#include` looks after the including file's own folder."""
    rules: tuple[Rule, ...] = ()
    """Links between files and tests that no scan can see."""
    devices: tuple[str, ...] = Field(default=(ANY_DEVICE,), min_length=1)
    """The suite runs once on each."""
    timeout: float = Field(default=120, gt=0)
    """Seconds per test."""
    variants: dict[str, Variant] = Field(default={DEFAULT_VARIANT: Variant()}, min_length=1)
    """The suite runs once in each."""
    configure: str | None = None
    """A shell command, run at the repository root, that is enough to list the tests."""
    build: str | None = None
    """A shell command, run at the repository root after `configure`."""
    build_dir: str | None = None
    """Where the build puts the tests (ctest, and lit suites with a generated site config)."""
    build_timeout: float = Field(default=3600, gt=0)
    """Seconds for each of `configure` and `build`."""
    args: tuple[str, ...] = ()
    """More arguments for pytest, lit or ctest."""
    python: str | None = None
    """pytest only: the interpreter of the project's own environment. Default: the runner's."""
    run: str | None = None
    """command only: the shell command that runs the tests."""
    report: str | None = None
    """command only: a glob for the JUnit files that `run` writes."""


class LabelRule(Section):
    paths: tuple[str, ...] = ()
    """Applied when one of these paths changes."""
    title_tags: tuple[str, ...] = ()
    """Applied when the title has one of these in square brackets."""
    color: str = Field(default="ededed", pattern=r"^[0-9a-fA-F]{6}$")
    """Used when the label has to be created."""
    description: str = Field(default="", max_length=100)
    """Used when the label has to be created."""


BuiltinLabel = Literal[
    "testing",
    "documentation",
    "disables-tests",
    "enables-tests",
    "needs-ok-to-test",
    "urgency_low",
    "urgency_normal",
    "urgency_high",
    "urgency_blocker",
]


class LabelPolicy(Section):
    names: dict[BuiltinLabel, str] = {}
    """Your own names for the built-in labels."""
    rules: dict[str, LabelRule] = {}
    """More labels. A rule for `testing` or `documentation` replaces the built-in one."""
    author_may_set: tuple[str, ...] = ()
    """Labels that a pull request's author may `/label` and `/unlabel` without write access."""


class DisabledPolicy(Section):
    require_blocker: Literal["off", "warn", "fail"] = "warn"
    """What a new disable without a blocker does to the check."""
    tracker: str | None = Field(default=None, pattern=r"^[\w.-]+/[\w.-]+$")
    """The repository that a bare `#12` refers to. Default: this one."""
    macros: tuple[str, ...] = ()
    """The project's own macros and decorators that disable a test."""
    lists: tuple[str, ...] = ()
    """The project's own skip lists, in gitignore syntax."""
    probe_runs: int = Field(default=10, ge=1, le=limits.REPEATS)
    """How often a probe runs a test."""
    probe_every_days: float = Field(default=7, gt=0)
    """How often every disabled test is probed."""
    probe_budget_minutes: float = Field(default=60, ge=0)
    """Device time per day for scheduled probes; 0 turns them off."""
    open_pull_requests: bool = False
    """Open pull requests that re-enable tests. The App needs write access to contents."""


class TrustPolicy(Section):
    authors: tuple[str, ...] = ()
    """Logins without write access whose pull requests need no approval, such as `dependabot[bot]`."""
    commands_per_hour: int = Field(default=30, ge=1)
    """The most slash commands that one person may give on one pull request."""


class Config(Section):
    suites: dict[str, Suite]
    devices: dict[str, DeviceRule] = {}
    labels: LabelPolicy = LabelPolicy()
    disabled: DisabledPolicy = DisabledPolicy()
    trust: TrustPolicy = TrustPolicy()

    @property
    def device_rules(self) -> dict[str, DeviceRule]:
        return PREDEFINED_DEVICES | self.devices
