"""The device nodes through which programs reach GPUs."""

from pathlib import Path

_PATTERNS = ("dri/*", "dri/by-path/*", "kfd", "dxg", "nvidia*", "nvidia*/*", "accel/*", "mali*")


def gpu_nodes() -> tuple[Path, ...]:
    """Return the nodes of all this machine's GPUs."""
    found = (path for pattern in _PATTERNS for path in sorted(Path("/dev").glob(pattern)))
    return tuple(path for path in found if path.is_char_device())


def drm_nodes(root: Path, device: Path) -> tuple[Path, ...]:
    """Return the render nodes of the device with this sysfs folder, and the links to them."""
    names = {path.name for path in device.glob("drm/renderD*")}
    links = (link for link in (root / "dev/dri").glob("by-path/*") if link.resolve().name in names)
    return (*(root / "dev/dri" / name for name in sorted(names)), *links)
