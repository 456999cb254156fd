"""Which of this machine's files a sandbox shows."""

import os
import site
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import kernelgate

FIXED_ROOT = Path("/kernelgate/src")
"""Where every sandboxed build sees its checkout, since builds keep absolute paths."""

_SYSTEM = ("usr", "bin", "sbin", "lib", "lib32", "lib64", "sys")
_DRIVERS = ("opt/rocm*", "opt/amdgpu*", "opt/intel", "opt/cuda", "opt/nvidia")
_ETC = (
    *("alternatives", "ld.so.*", "OpenCL", "vulkan", "python3*", "clang", "mime.types"),
    *("passwd", "group", "nsswitch.conf", "hosts", "localtime", "os-release", "debian_version"),
)
_ETC_NETWORK = ("resolv.conf", "services", "ssl/certs", "ssl/openssl.cnf", "pki/ca-trust", "pki/tls/certs")
_PRIVATE = {"/proc": "--proc", "/dev": "--dev", "/tmp": "--tmpfs", "/var/tmp": "--tmpfs"}


def _matching(folder: str, patterns: Iterable[str]) -> list[Path]:
    return [path for pattern in patterns for path in sorted(Path(folder).glob(pattern))]


def system_paths(*, network: bool) -> list[Path]:
    return _matching("/", _SYSTEM + _DRIVERS) + _matching("/etc", _ETC + (_ETC_NETWORK if network else ()))


def python_paths() -> list[Path]:
    """Return the paths of this Python and its packages, without an editable install's repository."""
    user_site = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    environment = (sys.executable, sys.prefix, sys.base_prefix, *user_site)
    return [*map(Path, environment), Path(kernelgate.__file__).parent, Path(__file__).parents[1]]


def entries(paths: Iterable[Path]) -> list[Path]:
    """Return the paths, with `/` replaced by its entries: no mount point can be made in a read-only root."""
    return [entry for path in paths for entry in (path.iterdir() if path == Path("/") else [path])]


def mount_table(
    *,
    readable: Iterable[Path],
    writable: Iterable[Path],
    devices: Iterable[Path],
    hidden: Iterable[Path],
    moved: Mapping[Path, Path],
) -> dict[Path, list[str]]:
    """Return bubblewrap's option for each mount point. Where two paths nest, the inner one decides.

    Everything is mounted at its real path, and symlinks on the way are made again, so that a hidden file has
    no second name under which it shows. A folder of `moved` shows only at the path that is given there.
    """
    shown = [(path, "--ro-bind") for path in entries(readable) if path.exists()]
    shown += [(path, "--bind") for path in writable]
    shown += [(path, "--dev-bind") for path in devices]
    elsewhere = {
        moved[path]: [option, str(path), str(moved[path])] for path, option in shown if path in moved
    }
    shown = [(path, option) for path, option in shown if path not in moved]
    real = {path.resolve(): option for path, option in shown}
    mounts = {path: [option, str(path), str(path)] for path, option in real.items()}
    # These stay the sandbox's own even where the operator shows them, or all of `/`.
    private = {Path(name).resolve(): option for name, option in _PRIVATE.items()}
    mounts |= {path: [option, str(path)] for path, option in private.items()}
    masked = {path.resolve() for path in hidden if path.exists()}

    def is_visible(path: Path) -> bool:
        nearest = next((parent for parent in path.parents if parent in mounts or parent in masked), None)
        return nearest in real and nearest not in masked and nearest not in private

    for path in masked:
        if path in real or is_visible(path):
            mounts[path] = ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", os.devnull, str(path)]
    for path, _ in shown:
        for link in _links(path.absolute()):
            if not is_visible(link):
                mounts[link] = ["--symlink", str(link.readlink()), str(link)]
    return mounts | elsewhere


def _links(path: Path) -> Iterator[Path]:
    """Yield the symlinks on the way to `path`."""
    for step in (*path.parents, path):
        if step.is_symlink():
            link = step.parent.resolve() / step.name
            yield link
            yield from _links(link.parent / link.readlink())
