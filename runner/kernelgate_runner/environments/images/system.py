"""An image as the system of a sandbox, with a device's driver brought in."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from kernelgate.digest import digest
from kernelgate_runner.environments import mounts
from kernelgate_runner.environments.errors import SuiteError
from kernelgate_runner.environments.images import layout
from kernelgate_runner.environments.images.cdi import Driver
from kernelgate_runner.environments.images.pulling import Image
from kernelgate_runner.environments.sandbox import ISOLATION, Folders, Sandbox
from kernelgate_runner.environments.workdir import WorkDir, remove_tree
from kernelgate_runner.processes.launcher import Finished, Launcher
from kernelgate_runner.settings import RunnerSettings

_SECONDS = 600
_HOST_ONLY = ("LD_LIBRARY_PATH", "PYTHONUSERBASE")
_FROM_HOST = tuple(Path("/etc", name) for name in ("passwd", "group", "hosts", "resolv.conf"))
_UPDATE_CACHE = """
mkdir -p /etc/ld.so.conf.d
printf '%s\\n' "$@" > /etc/ld.so.conf.d/00-kernelgate.conf
PATH=/sbin:/usr/sbin:$PATH ldconfig "$@"
"""


@dataclass(frozen=True)
class System:
    """An image, whose root has a mount point for each of the driver's files."""

    image: Image
    driver: Driver = field(default_factory=Driver)

    @property
    def env(self) -> Mapping[str, str]:
        return {**self.image.env, **self.driver.env}

    def which(self, program: str) -> str | None:
        """Return a program's path in the image."""
        paths = (Path(folder, program) for folder in self.env["PATH"].split(":") if folder.startswith("/"))
        return next((str(path) for path in paths if layout.on_host(self.image.root, path).is_file()), None)

    def driver_mounts(self) -> dict[Path, list[str]]:
        root, driver = self.image.root, self.driver
        real = {
            Path("/", layout.on_host(root, p).relative_to(root)): file for p, file in driver.files.items()
        }
        found = {path: ["--ro-bind", str(file), str(path)] for path, file in real.items()}
        found |= {path: ["--dev-bind", str(node), str(path)] for path, node in driver.nodes.items()}
        in_dev = {path: target for path, target in driver.links.items() if path.is_relative_to("/dev")}
        return found | {path: ["--symlink", target, str(path)] for path, target in in_dev.items()}


class ImageSandbox(Sandbox):
    """A sandbox with the image's files and variables in place of this machine's."""

    def __init__(self, settings: RunnerSettings, folders: Folders, system: System) -> None:
        self._system = system
        super().__init__(settings, folders)
        self._env = {name: value for name, value in self._env.items() if name not in _HOST_ONLY}
        self.defaults = {name: value for name, value in system.env.items() if name != "HOME"}

    def _mounts(self, settings: RunnerSettings, folders: Folders) -> dict[Path, list[str]]:
        root = self._system.image.root
        # Where both have a path, such as /opt/rocm, the image's own is the point of it.
        offered = mounts.entries((*settings.sandbox.paths, *folders.readable))
        absent = [path for path in offered if path in folders.moved or not layout.has(root, path)]
        found = mounts.mount_table(
            readable=(Path("/sys"), *absent),
            writable=(folders.home, folders.cache, *folders.writable),
            devices=[path for path in folders.readable if path.is_char_device()],
            hidden=settings.private_paths,
            moved=folders.moved,
        )
        found |= {path: ["--ro-bind", str(path), str(path)] for path in _FROM_HOST if path.exists()}
        found |= self._system.driver_mounts()
        return found | layout.beneath(root, found)

    def _which(self, program: str) -> str | None:
        return self._system.which(program)


async def with_driver(image: Image, driver: Driver, work: WorkDir) -> System:
    """Return the system for this driver. Its root is made once, of hard links to the image's files."""
    versions = [(str(path), str(file), file.stat().st_mtime_ns) for path, file in driver.files.items()]
    links = [(str(path), target) for path, target in driver.links.items()]
    entry = image.root.parent
    root = entry / f"root-{digest(versions, links, driver.library_folders)}"
    if not root.exists():
        async with work.cache_entry(entry.name, exclusive=True):
            if not root.exists():
                new = entry / "root-new"
                await remove_tree(new)
                await _add_driver(image.root, System(replace(image, root=new), driver))
                new.rename(root)
    return System(replace(image, root=root), driver)


async def _add_driver(plain: Path, system: System) -> None:
    root, driver = system.image.root, system.driver
    copied = await Launcher().run(["cp", "-al", str(plain), str(root)], cwd=plain, env={}, timeout=_SECONDS)
    _check(copied, f"The files of {system.image.name} cannot be linked")
    for path, source in ({path: path for path in _FROM_HOST} | driver.files).items():
        if source.is_dir():
            layout.on_host(root, path).mkdir(parents=True, exist_ok=True)
        else:
            _vacated(root, path).touch()
    for path, target in driver.links.items():
        _vacated(root, path).symlink_to(target)
    if driver.library_folders is not None:
        shown = system.driver_mounts()
        files = [word for path in sorted(shown) if shown[path][0] == "--ro-bind" for word in shown[path]]
        # The image's own ldconfig knows its cache's format. It can write to nothing but this image.
        sandbox = ["bwrap", *ISOLATION, "--clearenv", "--bind", str(root), "/", *files]
        argv = [*sandbox, "--", "/bin/sh", "-ec", _UPDATE_CACHE, "sh", *driver.library_folders]
        updated = await Launcher().run(argv, cwd=root, env={}, timeout=_SECONDS)
        _check(updated, f"The driver's CDI spec needs ldconfig, which failed in {system.image.name}")


def _vacated(root: Path, path: Path) -> Path:
    """Return the place for a new file at the image's `path`, without whatever file or link was there."""
    place = layout.on_host(root, path.parent) / path.name
    place.parent.mkdir(parents=True, exist_ok=True)
    place.unlink(missing_ok=True)
    return place


def _check(done: Finished, summary: str) -> None:
    if done.exit_code:
        raise SuiteError(summary, done.output[-4000:], in_code=False)
