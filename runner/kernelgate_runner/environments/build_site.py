"""Where a sandboxed checkout is built: at one path on every runner, with compiler caches."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kernelgate.model.results import Problem
from kernelgate_runner.environments.archives import Manifest, Stamp
from kernelgate_runner.environments.caches import ScopedCaches
from kernelgate_runner.environments.mounts import FIXED_ROOT
from kernelgate_runner.environments.sandbox import Sandbox
from kernelgate_runner.processes.launcher import Launcher

_OWN, _BRANCH = Path("/kernelgate/compiled"), Path("/kernelgate/compiled-by-branch")


@dataclass
class BuildSite:
    launcher: Launcher
    """Shows the checkout at FIXED_ROOT. For tests, that path is a link to the checkout."""
    env: Mapping[str, str]
    earlier: Sequence[Path] = field(default_factory=list)
    """Archives from which the build may start, the best first. They need not exist."""
    shelf: Path | None = None
    """Where to keep an archive for the next job, if this runner is to keep one."""
    built: bool = False
    """The checkout holds a build job's files, and has not been edited since."""
    fresh: bool = True
    """No build has run in the checkout."""
    failure: Problem | None = None
    """Why the build job for this checkout made nothing."""
    manifest: Manifest | None = None
    """What a later build needs to start from this one."""
    retimed: dict[str, tuple[Stamp, Stamp]] = field(default_factory=dict)
    """The files whose times a warm start has set, with their stamps before and after."""
    publish: Callable[[Path], Awaitable[None]] | None = None
    """Leaves a build job's archive with the bot."""


async def open_build_site(caches: ScopedCaches, root: Path, sandbox: Sandbox, shelf: str | None) -> BuildSite:
    """Open the site of the checkout that `sandbox` shows. `shelf` names the builds that this runner keeps."""
    own, branch = await caches.own("compiled"), await caches.of_branch("compiled")
    mounts = [("--bind", root, FIXED_ROOT), ("--symlink", FIXED_ROOT, root), ("--bind", own, _OWN)]
    mounts += [("--ro-bind", branch, _BRANCH)] if branch else []
    env = {
        "CCACHE_DIR": f"{_OWN}/ccache",
        "SCCACHE_DIR": f"{_OWN}/sccache",
        # Both tools' direct modes overlook a new header that hides an old one.
        "CCACHE_NODIRECT": "1",
        "SCCACHE_DIRECT": "false",
        # On a port, one job's server would compile for another's, where jobs have the network.
        "SCCACHE_SERVER_UDS": "/tmp/sccache.socket",
    }
    # ccache reads a second cache only in the layout of remote storage.
    if caches.is_branch:
        env |= {"CCACHE_REMOTE_STORAGE": f"file:{_OWN}/shared", "CCACHE_REMOTE_ONLY": "1"}
    elif branch:
        env["CCACHE_REMOTE_STORAGE"] = f"file:{_BRANCH}/shared|read-only"
    site = BuildSite(sandbox.with_mounts(*mounts), env)
    if shelf and caches.scope:
        site.earlier = [
            each / shelf for each in (await caches.own("built"), await caches.of_branch("built")) if each
        ]
        site.shelf = site.earlier[0]
    return site
