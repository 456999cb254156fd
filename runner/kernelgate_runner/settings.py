"""Every key of the runner's config. `config/runner.yml` is a commented example."""

import os
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, PrivateAttr

from kernelgate.config.image_names import REGISTRY
from kernelgate.config.models import Section
from kernelgate.errors import KernelgateError

Feature = Annotated[str, Field(pattern=r"^[-+=._a-zA-Z0-9]+$")]
GitHost = Annotated[str, Field(pattern=r"^https?://[-.a-zA-Z0-9]+(:[0-9]+)?/?$")]


class DeviceOptions(Section):
    features: tuple[Feature, ...] = ()
    """Features added to this device."""
    reset: str | None = None
    """A shell command that is run, outside the sandbox, when the device fails its health check."""
    hardware: str | None = None
    """Devices that give the same name here are one piece of hardware, and take turns."""


class DeclaredDevice(DeviceOptions):
    name: str | None = None
    """What the comment calls it. Default: its id."""
    driver: Feature = "declared"
    """The driver's name. It is a feature too, and the `cuda` of `until="cuda >= 12.4"`."""
    health: str
    """A shell command that exits 0 when the device works. It runs as a job does."""
    version: str
    """A shell command that prints the driver's version."""
    env: dict[str, str] = {}
    """Variables that make a program use this device and no other."""
    paths: tuple[Path, ...] = ()
    """Driver files outside the system's folders, and the device's nodes. With no node, jobs see all."""


class Gpus(Section):
    reset: str | None = None
    """The `reset` of every GPU that is found. KERNELGATE_PCI_ADDRESS names the card."""
    devices: dict[str, DeviceOptions] = {}
    """Options by the id or alias that `kernelgate devices` shows."""


class OpenCL(Section):
    enabled: bool = True
    """When false, only declared devices are offered."""
    icds: tuple[Path, ...] = ()
    """Drivers besides the installed ones: `.icd` files or libraries."""
    devices: dict[str, DeviceOptions] = {}
    """Options by the id that `kernelgate devices` shows."""


class SandboxSettings(Section):
    enabled: bool = True
    """When false, only trusted authors' jobs are taken."""
    network: bool = False
    """Whether jobs may use this machine's network."""
    setup_network: Literal["none", "trusted", "all"] = "none"
    """Whose `setup` steps may use it: nobody's, trusted authors', or also approved outsiders'."""
    paths: tuple[Path, ...] = ()
    """Further files and folders that jobs may read."""
    pass_env: tuple[str, ...] = ()
    """Names of the runner's environment variables that jobs inherit."""
    processes: int = Field(default=4096, ge=8)
    """The most processes and threads that one program of a job may have at once."""
    output_mib: int = Field(default=1024, ge=1)
    """The most that one program of a job may print."""
    memory_gib: float | None = Field(default=None, gt=0)
    """The most memory that a job may use. Default: four fifths of the machine's."""
    disk_gib: float = Field(default=100, gt=0)
    """The most that a job may write, to its own folder and to the caches."""
    job_minutes: float = Field(default=360, gt=0)
    """The longest that a job may take."""


class Images(Section):
    registries: tuple[Annotated[str, Field(pattern=rf"^{REGISTRY}(/[-._a-z0-9]+)*$")], ...] = ()
    """The registries, or namespaces such as `docker.io/rocm`, from which a suite's `image` may come."""
    cdi_dirs: tuple[Path, ...] = (Path("/etc/cdi"), Path("/var/run/cdi"))
    """The folders of the CDI specs that bring a device's driver into an image."""


def _default_work_dir() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "kernelgate" / "runner"


class RunnerSettings(Section):
    url: str | None = None
    """The bot's address."""
    token_file: Path | None = None
    """A file with the token that `kernelgate runners add` printed."""
    work_dir: Path = Field(default_factory=_default_work_dir)
    """Where mirrors, caches and running jobs are kept."""
    cache_gib: float = Field(default=100, ge=0)
    """The size to which caches and mirrors are trimmed."""
    cache_days: float = Field(default=30, gt=0)
    """How long an unused cache or mirror is kept."""
    min_free_gib: float = Field(default=2, ge=0)
    """With less free space in `work_dir`, the devices go out of service."""
    features: tuple[Feature, ...] = ()
    """Features added to every device."""
    git_hosts: tuple[GitHost, ...] = ()
    """Hosts besides the repository's own from which submodules and LFS files are fetched, with no login."""
    gpus: Gpus = Gpus()
    opencl: OpenCL = OpenCL()
    devices: dict[str, DeclaredDevice] = {}
    """Devices that are not found without config, by id."""
    sandbox: SandboxSettings = SandboxSettings()
    images: Images = Images()

    _file: Path | None = PrivateAttr(default=None)

    @property
    def private_paths(self) -> tuple[Path, ...]:
        """Return the paths that no job may read."""
        return tuple(path for path in (self._file, self.token_file, self.work_dir) if path)


def load(path: Path | None) -> RunnerSettings:
    """Read the config file, whose paths are relative to its folder. With no file, return the defaults."""
    if path is None:
        return RunnerSettings()
    from kernelgate.config.loading import load_yaml

    try:
        content = path.read_bytes()
    except OSError as error:
        raise KernelgateError(f"cannot read the runner's config {path}: {error.strerror}") from None
    written = load_yaml(RunnerSettings, content, str(path)).model_dump(exclude_unset=True)
    settings = RunnerSettings.model_validate(_anchored(written, path.absolute().parent))
    settings._file = path.absolute()
    return settings


def _anchored(value: object, folder: Path) -> object:
    if isinstance(value, Path):
        return folder / value.expanduser()
    if isinstance(value, dict):
        return {key: _anchored(item, folder) for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(_anchored(item, folder) for item in value)
    return value
