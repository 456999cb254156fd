"""The cache folder of a job that records."""

from contextlib import suppress
from pathlib import Path

_OF_DRIVERS = ("pocl", "comgr", "mesa_shader_cache", "mesa_shader_cache_db", "neo_compiler_cache")


def drivers_only(cache: Path, folder: Path) -> Path:
    """Make `folder` a cache that shares only the drivers' kernels with `cache`, and return it.

    What the project's own code has cached would hide from the record the functions that make it.
    """
    folder.mkdir(exist_ok=True)
    for name in _OF_DRIVERS:
        with suppress(OSError):
            (cache / name).mkdir(exist_ok=True)
            (folder / name).symlink_to(cache / name)
    return folder
