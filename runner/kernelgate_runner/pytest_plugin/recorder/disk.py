"""Telling which files may hold work that the recorder did not see, as a cache from an earlier run does."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from pathlib import Path

_SYSTEM = ("/usr", "/etc", "/proc", "/sys", "/dev", "/lib", "/lib64", "/bin", "/sbin", "/opt", "/nix")


class Disk:
    def __init__(self, trace: Path, root: str) -> None:
        (stamp := trace / "started").open("a").close()  # The job's first worker makes it.
        self._started, self._root = stamp.stat().st_mtime_ns, root
        installed = (*_SYSTEM, sys.prefix, sys.base_prefix, str(trace), str(Path(__file__).parents[2]))
        self._installed = tuple(f"{os.path.realpath(folder)}/" for folder in installed)
        self.made: set[str] = set()
        """The files that this process and its children created."""

    def is_unexplained(self, file: str) -> bool:
        """Return whether a file is neither made here, nor installed, nor as it was checked out or built."""
        real = os.path.realpath(file)
        if file in self.made or "-packages/" in real:
            return False
        if not real.startswith(self._root):
            return not real.startswith(self._installed)
        with suppress(OSError):
            return Path(real).stat().st_mtime_ns > self._started
        return False
