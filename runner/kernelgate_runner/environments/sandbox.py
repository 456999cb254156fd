"""Launchers for a job's programs: under bubblewrap, or failing that in a clean environment."""

import os
import resource
import shutil
import site
import sys
import tempfile
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from kernelgate import limits
from kernelgate_runner.devices.base import VISIBILITY_VARIABLES
from kernelgate_runner.environments import mounts
from kernelgate_runner.processes.launcher import Launcher
from kernelgate_runner.settings import RunnerSettings

# Schedulers such as Slurm use some of these to say which GPUs are ours.
_INHERITED = ("LD_LIBRARY_PATH", "TZ", "RUSTICL_ENABLE", "CUDA_DEVICE_ORDER", *VISIBILITY_VARIABLES)
_USERNS_RESTRICTION = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
APPARMOR_PROFILE = Path(__file__).with_name("bwrap.apparmor")
ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")


@dataclass(frozen=True)
class Folders:
    """The folders that one checkout's programs may use, besides the system's."""

    home: Path
    cache: Path
    writable: tuple[Path, ...] = ()
    readable: tuple[Path, ...] = ()
    """A device node among these can be opened. The sandbox has no other GPU's."""
    moved: Mapping[Path, Path] = field(default_factory=dict)
    """The path in the sandbox of those writable or readable folders that do not keep their own."""


class Unconfined(Launcher):
    """A launcher with clean variables and resource limits, which hides neither files nor the network."""

    def __init__(self, settings: RunnerSettings, folders: Folders) -> None:
        self.max_tasks = settings.sandbox.processes
        self.max_output = settings.sandbox.output_mib * limits.MIB
        inherited = (*_INHERITED, *settings.sandbox.pass_env)
        self._env = {
            "PATH": f"{os.environ.get('PATH', os.defpath)}:{Path(sys.executable).parent}",
            "LANG": "C.UTF-8",
            "HOME": str(folders.home),
            "XDG_CACHE_HOME": str(folders.cache),
            **({"PYTHONUSERBASE": site.getuserbase()} if site.ENABLE_USER_SITE else {}),
            **{name: os.environ[name] for name in inherited if name in os.environ},
        }

    def command(
        self, argv: Sequence[str], cwd: Path, env: Mapping[str, str]
    ) -> tuple[Sequence[str], Mapping[str, str]]:
        return argv, {**self._env, **env}


class Sandbox(Unconfined):
    confined = True

    def __init__(self, settings: RunnerSettings, folders: Folders) -> None:
        super().__init__(settings, folders)
        options = settings.sandbox
        self._moved, self.offline = folders.moved, not options.network
        self._table = self._mounts(settings, folders)
        self._options = [*ISOLATION, *(["--share-net"] if options.network else [])]
        # The supervisor's count gives a clear message but is taken now and then; the kernel's is exact.
        prlimit = self._which("prlimit")
        allowed = resource.getrlimit(resource.RLIMIT_NPROC)[1]
        most = min(2 * options.processes, sys.maxsize if allowed == resource.RLIM_INFINITY else allowed)
        self._backstop = [prlimit, f"--nproc={most}", "--core=0", "--"] if prlimit else []

    def _mounts(self, settings: RunnerSettings, folders: Folders) -> dict[Path, list[str]]:
        system = mounts.system_paths(network=settings.sandbox.network)
        return mounts.mount_table(
            readable=(*system, *mounts.python_paths(), *settings.sandbox.paths, *folders.readable),
            writable=(folders.home, folders.cache, *folders.writable),
            devices=[path for path in folders.readable if path.is_char_device()],
            hidden=settings.private_paths,
            moved=folders.moved,
        )

    def _which(self, program: str) -> str | None:
        return shutil.which(program, path=os.defpath)

    def command(
        self, argv: Sequence[str], cwd: Path, env: Mapping[str, str]
    ) -> tuple[Sequence[str], Mapping[str, str]]:
        # The job's variables, which could be LD_PRELOAD, must reach nothing that runs outside the sandbox.
        variables = (word for name, value in env.items() for word in ("--setenv", name, value))
        shown = (word for path in sorted(self._table) for word in self._table[path])
        options = (*self._options, *shown, *variables, "--chdir", str(self.inside(cwd)))
        return ["bwrap", *options, "--", *self._backstop, *argv], self._env

    def with_mounts(self, *added: tuple[str, Path, Path]) -> Self:
        """Return a copy with these mounts, each a bubblewrap option with its source and its destination."""
        other = copy(self)
        other._table = self._table | {to: [option, str(source), str(to)] for option, source, to in added}
        other._moved = {
            **self._moved,
            **{source: to for option, source, to in added if option != "--symlink"},
        }
        return other

    def inside(self, path: Path) -> Path:
        folder = next((folder for folder in (path, *path.parents) if folder in self._moved), None)
        return self._moved[folder] / path.relative_to(folder) if folder else path


async def sandbox_problem(settings: RunnerSettings) -> str | None:
    """Try the sandbox, and return why it does not work here, or None."""
    if not settings.sandbox.enabled:
        return "the sandbox is switched off in the runner's config"
    if not shutil.which("bwrap"):
        return "bubblewrap (bwrap) is not installed"
    with tempfile.TemporaryDirectory(prefix="kernelgate-") as name:
        folder = Path(name)
        sandbox = Sandbox(settings, Folders(home=folder, cache=folder))
        tried = await sandbox.run([sys.executable, "-S", "-c", ""], cwd=folder, env={}, timeout=60)
    if not tried.exit_code:
        return None
    problem = f"bubblewrap does not work here: {tried.output.strip()}"
    if _USERNS_RESTRICTION.exists() and _USERNS_RESTRICTION.read_text().strip() == "1":
        problem += (
            f". AppArmor restricts user namespaces; allow bubblewrap's with `sudo install -m 644 "
            f"{APPARMOR_PROFILE} /etc/apparmor.d/kernelgate-bwrap && sudo systemctl reload apparmor`"
        )
    return problem
