"""Keeping what one run of the tests leaves behind, in caches and files, from the next run."""

import os
import tempfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from kernelgate_runner.adapters.file_stamps import Stamps, changed_files, stamps
from kernelgate_runner.environments.base import Checkout
from kernelgate_runner.environments.workdir import remove_tree

_CACHE_VARIABLES = (
    *("XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH", "CUPY_CACHE_DIR", "NUMBA_CACHE_DIR"),
    *("TRITON_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR", "MIOPEN_CUSTOM_CACHE_DIR", "SYCL_CACHE_DIR"),
)


class Leftovers:
    """The files and caches that tests make between `watch` and `clear`."""

    def __init__(self, *, tracks_state: bool = False) -> None:
        self.tracks_state = tracks_state
        """Whether to find out what state the tests leave for later ones."""
        self.in_process: set[tuple[str, int]] = set()
        """What the adapter has seen tests leave changed in a process that they share, with checksums."""
        self._stamps: Stamps = {}
        self.env: dict[str, str] = {}
        """Variables that point caches at empty folders. The first run keeps the machine's own caches."""
        self._cleared = False
        self._checkout: Checkout | None = None
        self._before: frozenset[str] = frozenset()
        self._caches: Path | None = None

    def watch(self, checkout: Checkout) -> None:
        """Note which files exist, unless that has been done since the last `clear`."""
        if self._checkout:
            return
        self._checkout, self._before = checkout, frozenset(_own_files(checkout))
        self._stamps = stamps(checkout.root) if self.tracks_state else {}
        if self._cleared:
            self._caches = Path(tempfile.mkdtemp(prefix="caches-", dir=checkout.scratch))
            for name in _CACHE_VARIABLES:
                (self._caches / name).mkdir()
                self.env[name] = str(self._caches / name)

    def state(self) -> frozenset[tuple[str, int]]:
        """Return the name and checksum of each file or variable that tests have changed since `watch`."""
        files = (
            changed_files(self._checkout.root, self._stamps) if self._checkout and self.tracks_state else {}
        )
        return frozenset((*self.in_process, *files.items()))

    async def clear(self) -> None:
        """Remove the files made since `watch`. No test may be running."""
        if self._checkout and self._checkout.before_cleaning:
            await self._checkout.before_cleaning()
        for path in _own_files(self._checkout, self._before) if self._checkout else ():
            if path not in self._before:
                try:
                    Path(path).unlink()
                except OSError:
                    await remove_tree(Path(path))
        if self._caches:
            await remove_tree(self._caches)
        self.in_process.clear()
        self.env, self._checkout, self._caches, self._cleared = {}, None, None, True


def _own_files(checkout: Checkout, enter: Collection[str] | None = None) -> Iterator[str]:
    """Yield the paths in the job's own folder, which holds its checkout and home, following no link.

    The user's work tree lies elsewhere and yields nothing: a new file there may be theirs.
    """
    folders = [str(checkout.root.parent)] if checkout.root.parent == checkout.scratch.parent else []
    while folders:
        with suppress(OSError):
            for entry in list(os.scandir(folders.pop())):
                is_folder = entry.is_dir(follow_symlinks=False) and entry.path != str(checkout.scratch)
                if is_folder and (enter is None or entry.path in enter):
                    folders.append(entry.path)
                yield entry.path
