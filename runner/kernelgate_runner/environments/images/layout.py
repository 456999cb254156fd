"""Laying an image's files under a sandbox's mounts.

An image is not trusted, so none of its symlinks is ever followed by the kernel outside the sandbox.
"""

from collections.abc import Mapping
from pathlib import Path

_TOP = Path("/")
_OURS = Path("/kernelgate")
"""What an image has here is left out, so that mounts can be added later."""
_MOST_LINKS = 40
_FOLDERS = ("--proc", "--dev", "--tmpfs")


def on_host(root: Path, path: Path) -> Path:
    """Return where this machine keeps an image's `path`, following symlinks as the image would."""
    done: list[str] = []
    left, links = list(reversed(path.relative_to(path.anchor).parts)), 0
    while left:
        part = left.pop()
        here = root.joinpath(*done, part)
        if part == "..":
            done = done[:-1]
        elif here.is_symlink():
            if (links := links + 1) > _MOST_LINKS:
                raise OSError(f"the image's {path} has too many levels of symlinks")
            target = here.readlink()
            done = [] if target.is_absolute() else done
            left += reversed(target.relative_to(target.anchor).parts)
        else:
            done.append(part)
    return root.joinpath(*done)


def has(root: Path, path: Path) -> bool:
    """Return whether the image has a file, or a folder that is not empty, at `path`."""
    found = on_host(root, path)
    return any(found.iterdir()) if found.is_dir() else found.exists()


def beneath(root: Path, mounts: Mapping[Path, list[str]]) -> dict[Path, list[str]]:
    """Return the mounts that show the image's files wherever `mounts` show nothing.

    A read-only folder cannot gain a mount point, so one that lacks one is shown entry by entry.
    """
    outermost = [path for path in mounts if mounts.keys().isdisjoint(path.parents)]
    lacking = [path for path in outermost if not _has_mount_point(root, path, mounts[path])]
    opened = {_TOP, *(parent for path in lacking for parent in path.parents)}
    found: dict[Path, list[str]] = {}
    for folder in opened:
        source = on_host(root, folder)
        for entry in source.iterdir() if source.is_dir() and not folder.is_relative_to(_OURS) else ():
            if (path := folder / entry.name) not in opened and path not in mounts and path != _OURS:
                how = (
                    ["--symlink", str(entry.readlink())] if entry.is_symlink() else ["--ro-bind", str(entry)]
                )
                found[path] = [*how, str(path)]
    return found


def _has_mount_point(root: Path, path: Path, mount: list[str]) -> bool:
    point = root / path.relative_to(_TOP)
    if mount[0] == "--symlink" or path.is_relative_to(_OURS) or on_host(root, path) != point:
        return False
    return point.is_dir() if mount[0] in _FOLDERS or Path(mount[1]).is_dir() else point.is_file()
