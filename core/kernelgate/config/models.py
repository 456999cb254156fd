"""Every key of the repository config."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self, get_args

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    PrivateAttr,
    field_validator,
    model_validator,
)
from pydantic_core import CoreSchema

from kernelgate import limits
from kernelgate.config import CONFIG_PATH
from kernelgate.config.key_docs import key_docs
from kernelgate.config.suite_types import SuiteType
from kernelgate.config.values import (
    Arguments,
    BranchName,
    Color,
    Expression,
    Feature,
    FileGlob,
    Filled,
    Folder,
    Image,
    KeyProblem,
    Label,
    Location,
    Name,
    Pattern,
    RepositoryName,
    Text,
    Variable,
    WorkflowFile,
)
from kernelgate.errors import ConfigError

ANY_DEVICE = "any"
DEFAULT_VARIANT = "default"


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    @classmethod
    def __get_pydantic_json_schema__(
        cls, core: CoreSchema, handler: GetJsonSchemaHandler, /
    ) -> dict[str, Any]:
        """Describe the keys. With `use_attribute_docstrings`, every command would parse these classes."""
        schema = handler(core)
        keys = handler.resolve_ref_schema(schema)["properties"]
        for section in reversed(cls.__mro__[: cls.__mro__.index(Section)]):
            for name, text in key_docs(section).items():
                keys[name]["description"] = text
        return schema


class Workflow(Section):
    runs_on: tuple[Filled, ...] = Field(min_length=1)
    """The `runs-on` labels of the GitHub Actions runners that have this device."""
    file: WorkflowFile = "kernelgate-runner.yml"
    """The workflow's file name in `.github/workflows` on the default branch."""


class DeviceRule(Section):
    match: Expression
    """A feature expression, in lit's syntax."""
    required: bool = True
    """When false, the check does not wait for this device while no runner offers it."""
    wait_minutes: float = Field(default=360, gt=0, le=7 * 24 * 60)
    """How long a job waits while no runner offers this device."""
    workflow: Workflow | None = None
    """Start a GitHub Actions workflow for each job."""


# Not validated, which would import lit in every process.
PREDEFINED_DEVICES = {
    ANY_DEVICE: DeviceRule.model_construct(match="!simulator"),
    "cpu": DeviceRule.model_construct(match="cpu"),
    "gpu": DeviceRule.model_construct(match="gpu"),
}


class Variant(Section):
    env: dict[Variable, Text] = {}
    """Environment variables for building and running."""
    features: tuple[Feature, ...] = ()
    """Features added to the device's own."""
    tests: tuple[Filled, ...] = ()
    """Globs on test ids; when given, only these tests run in this variant."""


class Rule(Section):
    changed: tuple[Pattern, ...] = Field(min_length=1)
    """Paths, in gitignore syntax."""
    run: tuple[Filled, ...] = Field(min_length=1)
    """Globs on the ids of the tests to run when one of those paths changes."""


class Setup(Section):
    run: Filled
    """A shell command that installs the dependencies into `$KERNELGATE_ENV`."""
    inputs: tuple[Pattern, ...] = ()
    """The only files that `run` sees, in gitignore syntax. It runs again when one changes."""


class Suite(Section):
    type: SuiteType
    """What runs the tests."""
    root: Folder
    """The folder that holds the tests."""
    sources: tuple[Pattern, ...] = ()
    """A change here that no test is known to use runs the whole suite. Default: `root`."""
    config: tuple[Pattern, ...] = ()
    """Test config besides the type's own; a change runs the whole suite and looks for lost tests."""
    include_dirs: tuple[Folder, ...] = ()
    """Where `#include` looks after the including file's own folder."""
    rules: tuple[Rule, ...] = ()
    """Links between files and tests that no scan can see."""
    selection: Literal["recorded", "static", "all"] = Field(
        default="recorded", exclude_if=lambda selection: selection == "recorded"
    )
    """How tests are chosen: by a record where one fits, by the files' text alone, or all for any change."""
    devices: tuple[Name, ...] = Field(default=(ANY_DEVICE,), min_length=1)
    """The suite runs once on each."""
    # Released runners refuse a key that they do not know, so the default is never written.
    device_count: int = Field(default=1, ge=1, le=64, exclude_if=lambda count: count == 1)
    """How many such devices of one host each job holds."""
    workers: int | None = Field(default=None, ge=1, le=limits.WORKERS, exclude_if=lambda count: count is None)
    """How many tests run at once on the device. Default: what the tool's `-n` or `-j` says, or 1."""
    timeout: float = Field(default=120, gt=0)
    """Seconds per test; in a command suite, for the whole command."""
    variants: dict[Name, Variant] = Field(default={DEFAULT_VARIANT: Variant()}, min_length=1)
    """The suite runs once in each."""
    image: Image | None = Field(default=None, exclude_if=lambda image: image is None)
    """An OCI image in which all of the suite's steps run."""
    setup: Setup | None = Field(default=None, exclude_if=lambda setup: setup is None)
    """Installs dependencies, once for each content of its inputs."""
    configure: Filled | None = None
    """A shell command, run at the repository root, that is enough to list the tests."""
    build: Filled | None = None
    """A shell command, run at the repository root after `configure`."""
    build_dir: Folder | None = None
    """Where the build puts the tests (ctest, and lit suites with a generated site config)."""
    build_on: Expression | None = Field(default=None, exclude_if=lambda match: match is None)
    """A feature expression. Each commit and variant is built once, on such a runner, with no device."""
    build_timeout: float = Field(default=3600, gt=0)
    """Seconds for each of `setup`, `configure` and `build`."""
    artifacts: tuple[FileGlob, ...] = Field(default=(), exclude_if=lambda globs: not globs)
    """Globs for the files that are kept with a job's results."""
    args: Arguments = ()
    """More arguments for pytest, lit or ctest."""
    python: Filled | None = None
    """pytest only: the project's own interpreter. Default: that of `setup`, `image` or the runner."""
    run: Filled | None = None
    """command only: the shell command that runs the tests."""
    report: FileGlob | None = None
    """command only: a glob for the JUnit files that `run` writes."""

    @field_validator("devices")
    @classmethod
    def _drop_repeats(cls, devices: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(devices))

    @model_validator(mode="after")
    def _check_keys_for_type(self) -> Self:
        for key in (key for other in SuiteType for key in other.accepts):
            if getattr(self, key) and key not in self.type.accepts:
                types = " or ".join(other for other in SuiteType if key in other.accepts)
                raise KeyProblem(f"is for {types} suites, not {self.type}; remove it", key)
        if self.build_on and not (self.configure or self.build):
            raise KeyProblem("needs `build`, the command to run there; add it or remove this", "build_on")
        for key, meaning in self.type.requires.items():
            if not getattr(self, key):
                raise KeyProblem(f"a {self.type} suite needs `{key}`, {meaning}; add it")
        return self


class LabelRule(Section):
    paths: tuple[Pattern, ...] = ()
    """Applied when one of these paths changes."""
    title_tags: tuple[Filled, ...] = ()
    """Applied when the title has one of these in square brackets."""
    color: Color = "ededed"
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
    names: dict[BuiltinLabel, Label] = {}
    """Your own names for the built-in labels."""
    rules: dict[Label, LabelRule] = {}
    """More labels. A rule for `testing` or `documentation` replaces the built-in one."""
    author_may_set: tuple[Label, ...] = ()
    """Labels that a pull request's author may `/label` and `/unlabel` without write access."""

    @model_validator(mode="after")
    def _check_unique_names(self) -> Self:
        builtin = get_args(BuiltinLabel)
        taken = {name: name for name in builtin if name not in self.names}
        wanted = [("names", str(key), name) for key, name in self.names.items()]
        wanted += [("rules", name, name) for name in self.rules if name not in ("testing", "documentation")]
        for section, key, name in wanted:
            if name.casefold() in taken:  # GitHub ignores the case of label names.
                problem = (
                    f"`{name}` is already the name of the `{taken[name.casefold()]}` label; choose another"
                )
                raise KeyProblem(problem, section, key)
            taken[name.casefold()] = key
        return self


class DisabledPolicy(Section):
    require_blocker: Literal["off", "warn", "fail"] = "warn"
    """What a new disable without a blocker does to the check."""
    tracker: RepositoryName | None = None
    """The repository that a bare `#12` refers to. Default: this one."""
    macros: tuple[Filled, ...] = ()
    """The project's own macros and decorators that disable a test."""
    lists: tuple[Pattern, ...] = ()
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
    authors: tuple[Filled, ...] = ()
    """Logins without write access whose pull requests need no approval, such as `dependabot[bot]`."""
    commands_per_hour: int = Field(default=30, ge=1)
    """The most slash commands that one person may give on one pull request."""


Excuse = Literal["already_failing", "flaky"]


class VerdictPolicy(Section):
    excuse: tuple[Excuse, ...] = ("already_failing", "flaky")
    """The failures that do not block, given evidence from the base branch. `[]` excuses nothing."""
    merge: bool = True
    """Test a pull request merged with the tip of its base branch."""


class BranchPolicy(Section):
    watch: tuple[BranchName, ...] | None = None
    """The branches whose pushes are tested. Default: the default branch. `[]` watches none."""
    full_every_hours: float = Field(default=24, gt=0, allow_inf_nan=False)
    """How often a watched branch runs every test."""


@dataclass(frozen=True)
class Origin:
    """Where a config's values were written, which has no bearing on whether two configs are equal."""

    path: str = field(default=CONFIG_PATH, compare=False)
    lines: Mapping[Location, int] = field(default_factory=dict, compare=False)

    def error(self, at: Location, problem: str) -> ConfigError:
        while at and at not in self.lines:
            at = at[:-1]
        return ConfigError(self.path, self.lines.get(at, 1), problem)


class Config(Section):
    suites: dict[Name, Suite]
    """The test suites, by name."""
    devices: dict[Name, DeviceRule] = {}
    """The kinds of device that suites name. `any`, `cpu` and `gpu` are predefined."""
    verdict: VerdictPolicy = VerdictPolicy()
    """What is tested, and what may be excused."""
    branches: BranchPolicy = BranchPolicy()
    """Which branches are tested after a merge."""
    labels: LabelPolicy = LabelPolicy()
    """How pull requests are labelled."""
    disabled: DisabledPolicy = DisabledPolicy()
    """How disabled tests are found and probed."""
    trust: TrustPolicy = TrustPolicy()
    """Who may run code on the runners."""

    _origin: Origin = PrivateAttr(default=Origin())

    @property
    def device_rules(self) -> dict[str, DeviceRule]:
        return PREDEFINED_DEVICES | self.devices
