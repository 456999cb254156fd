"""What the running job uses: the programs that it has started, their memory, and its folders."""

import math
import os
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from kernelgate_runner.processes.supervisor import descendants, process_tree

_CLOCK_TICK = 0.02
"""How far the times of files may lag the clock."""
_CGROUP_LIMITS = {"": "memory.max", "memory": "memory.limit_in_bytes"}
_RESIDENT = ("status", re.compile(rb"^(?:RssAnon|VmSwap):\s+(\d+) kB", re.M))
_PROPORTIONAL = ("smaps_rollup", re.compile(rb"^(?:Pss_Anon|SwapPss):\s+(\d+) kB", re.M))
_SHARED = ("status", re.compile(rb"^RssShmem:\s+(\d+) kB", re.M))


@dataclass
class Usage:
    supervisors: dict[int, bool] = field(default_factory=dict)
    """By process id, whether each runs its program in a sandbox."""
    folders: set[Path] = field(default_factory=set)
    """Its own folder, and the cache entries that it has used."""
    caches: set[Path] = field(default_factory=set)
    """The caches that its tests can write to."""
    holds: ExitStack = field(default_factory=ExitStack)
    """The locks that keep those from being trimmed."""
    started: float = field(default_factory=lambda: time.time() - _CLOCK_TICK)
    ends_at: float = math.inf
    """When the job will be stopped, by the monotonic clock."""
    space_taken: int = 0
    """The sum of the falls in free space while it ran."""
    distrusts_caches: bool = False

    def exceeds_memory(self, most: float) -> bool:
        """Return whether the programs hold more than `most` bytes, with the files in a sandbox's /tmp."""
        supervisors = dict(self.supervisors)
        tree = process_tree() if supervisors else {}
        families = {pid: descendants(pid, tree) for pid in supervisors}
        pids = [pid for family in families.values() for pid in family]
        files = sum(_files_in_memory(list(family)) for pid, family in families.items() if supervisors[pid])
        # Shared memory may be those very files, and several processes may map the same.
        most -= max([files, *(_bytes(pid, *_SHARED) or 0 for pid in pids)])
        resident = {pid: _bytes(pid, *_RESIDENT) or 0 for pid in pids}
        # That is quick to read, but counts a page again for each forked process that has it.
        return sum(resident.values()) > most and (
            sum(_bytes(pid, *_PROPORTIONAL) or _bytes(pid, *_RESIDENT) or 0 for pid in pids) > most
        )


_current: ContextVar[Usage | None] = ContextVar("usage", default=None)


def current_usage() -> Usage:
    """Return the usage of the job that this task works for. Outside a job, nobody reads it."""
    return _current.get() or Usage()


@contextmanager
def tracking_usage() -> Iterator[Usage]:
    """Note what this task uses, and the tasks that it starts."""
    token = _current.set(usage := Usage())
    try:
        with usage.holds:
            yield usage
    finally:
        _current.reset(token)


def machine_memory() -> int:
    """Return this machine's memory, or the limit of the runner's container or service if less."""
    sizes = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if name := _CGROUP_LIMITS.get(controllers):
                for folder in (Path(group), *Path(group).parents):
                    with suppress(OSError, ValueError):  # With no limit, it is missing or says "max".
                        sizes.append(int(Path(f"/sys/fs/cgroup/{controllers}{folder}/{name}").read_text()))
    return min(sizes)


def _bytes(pid: int, name: str, pattern: re.Pattern[bytes]) -> int | None:
    with suppress(OSError):
        return 1024 * sum(map(int, pattern.findall(Path(f"/proc/{pid}/{name}").read_bytes())))
    return None


def _files_in_memory(pids: list[int]) -> int:
    """Return the size of the files in the private file systems of the sandbox that these processes are in."""
    used, ours = {}, _memory_mounts("self")
    for pid in pids[:4]:  # bubblewrap's own come first, and one of those is outside.
        with suppress(OSError):
            for device, point in _memory_mounts(str(pid)).items():
                folder = Path(f"/proc/{pid}/root{point}")
                with suppress(OSError):
                    if device not in ours and folder.stat().st_dev == device:
                        status = os.statvfs(folder)
                        used[device] = (status.f_blocks - status.f_bfree) * status.f_frsize
    return sum(used.values())


def _memory_mounts(pid: str) -> dict[int, str]:
    """Return the mount point of each tmpfs that a process sees, by its device."""
    lines = Path(f"/proc/{pid}/mountinfo").read_text(errors="replace").splitlines()
    mounts = (line.split() for line in lines if " - tmpfs " in line)
    return {os.makedev(*map(int, fields[2].split(":"))): fields[4] for fields in mounts}
