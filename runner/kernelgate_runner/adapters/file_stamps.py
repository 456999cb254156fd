"""Finding the files of a checkout that tests have added, changed or removed."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from zlib import crc32

from kernelgate import limits
from kernelgate.errors import KernelgateError
from kernelgate_runner.environments.contained import read_inside

Stamps = Mapping[str, tuple[int, int]]
_NOT_SHARED = {
    *(".git", "site-packages", "node_modules", "conda-meta"),
    *(".cache", "__pycache__", ".pytest_cache", ".hypothesis", ".mypy_cache", ".ruff_cache"),
    # lit and CTest keep each test's output and times here.
    *("Output", ".lit_test_times.txt", "Testing"),
}
_COVERAGE = (".gcda", ".profraw", ".coverage")


def stamps(root: Path) -> Stamps:
    """Return the size and time of each file outside caches and the tools' own output, following no link."""
    found, folders = {}, [str(root)]
    while folders:
        with suppress(OSError):
            for entry in list(os.scandir(folders.pop())):
                if entry.name in _NOT_SHARED or entry.name.endswith(_COVERAGE):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                    found[entry.path] = (0, 0)
                else:
                    status = entry.stat(follow_symlinks=False)
                    found[entry.path] = (status.st_size, status.st_mtime_ns)
    return found


def changed_files(root: Path, before: Stamps) -> dict[str, int]:
    """Return each path whose stamp differs from `before`, with a checksum of what is there now."""
    now, found = stamps(root), {}
    for path in (path for path in {*before, *now} if before.get(path) != now.get(path)):
        name = os.path.relpath(path, root).encode(errors="backslashreplace").decode()
        found[name] = now.get(path, (0, -1))[1]  # What cannot be read is like nothing on the other side.
        with suppress(KernelgateError):
            found[name] = crc32(read_inside(root, Path(path), limits.REPORT_BYTES))
    return found
