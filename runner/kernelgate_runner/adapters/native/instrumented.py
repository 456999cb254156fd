"""A second copy of a checkout, built with instrumentation and run under the tracer. It gives no verdicts."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Self

from kernelgate import limits
from kernelgate.errors import KernelgateError
from kernelgate_runner.adapters.base import SuiteError, Workspace
from kernelgate_runner.adapters.excerpts import clipped
from kernelgate_runner.adapters.leftovers import Leftovers
from kernelgate_runner.adapters.native.symbols import SOURCE_PREFIX
from kernelgate_runner.adapters.native.trace_log import Trace, read_trace
from kernelgate_runner.environments.base import Checkout
from kernelgate_runner.environments.contained import read_inside

HOOK_OPTION = "-finstrument-functions"
SLOWDOWN = 4
"""How many times its usual limit an unoptimised, instrumented test may take."""

_HERE = Path(__file__).parent
# What an earlier build made must be made again, or the files that it was made from would not be seen.
# A checkout without a repository is a fresh export.
_COPY = """
if [ -e .git ]; then git ls-files -z && printf '.git\\0'; else printf '.\\0'; fi > "$1/files"
tar -cf - --null -T "$1/files" | tar -xf - -C "$1/source"
cd "$1/source"
"${CC:-cc}" -shared -fPIC -O2 -w -o ../tracer.so ../tracer.c -ldl
env -0 > ../variables
"""


class Instrumented:
    def __init__(self, plain: Workspace, folder: Path) -> None:
        self.folder, self.root = folder, folder / "source"
        self._plain = plain
        self.real_path = cache(os.path.realpath)
        self.own_files = {
            Path(parent, name).relative_to(self.root).as_posix()
            for parent, _, names in os.walk(self.root)
            for name in names
        }
        """The commit's files, as against those that the build makes."""
        variables = os.fsdecode(self.read(folder / "variables") or b"").split("\0")
        self.variables = dict(variable.partition("=")[::2] for variable in variables)
        """What the suite's programs get."""

    @classmethod
    async def copy_of(cls, plain: Workspace) -> Self:
        """Copy a checkout in which nothing has been built or run yet."""
        folder = Path(tempfile.mkdtemp(prefix="instrumented-", dir=plain.checkout.scratch)).resolve()
        (folder / "source").mkdir()
        (folder / "tracer.c").write_bytes((_HERE / "tracer.c").read_bytes())
        options = (_HERE / "instrument.cmake").read_text().replace("@PREFIX@", SOURCE_PREFIX)
        (folder / "instrument.cmake").write_text(options)
        done = await plain.run("sh", "-ec", _COPY, "sh", folder, timeout=plain.suite.build_timeout)
        if done.exit_code:
            raise SuiteError("The checkout could not be copied for recording", clipped(done.output))
        return cls(plain, folder)

    def workspace(self, env: Mapping[str, str]) -> Workspace:
        """Return the copy's workspace, whose caches are empty but for the driver's and the compiler's."""
        plain, given = self._plain, self.variables
        home = given.get("XDG_CACHE_HOME") or f"{given.get('HOME', '')}/.cache"
        caches = {
            "POCL_CACHE_DIR": given.get("POCL_CACHE_DIR") or f"{home}/pocl/kcache",
            "CCACHE_DIR": given.get("CCACHE_DIR") or f"{home}/ccache",
            "CCACHE_BASEDIR": str(self.root),
            "CCACHE_NOINODECACHE": "1",  # With that cache, ccache does not open the headers.
            "XDG_CACHE_HOME": str(self.folder / "cache"),
        }
        return replace(
            plain,
            checkout=Checkout(self.root, plain.checkout.scratch, plain.checkout.launcher),
            suite=plain.suite.model_copy(update={"timeout": plain.suite.timeout * SLOWDOWN, "workers": 1}),
            variant=plain.variant.model_copy(update={"env": {**plain.variant.env, **caches, **env}}),
            leftovers=Leftovers(),
            records=False,
        )

    def listen(self, given: Mapping[str, str]) -> tuple[Path, dict[str, str]]:
        """Make a log, and return it with the variables that trace a program which has those `given`."""
        descriptor, log = tempfile.mkstemp(prefix="trace-", dir=self.folder)
        os.close(descriptor)
        return Path(log), {
            "KERNELGATE_TRACE": log,
            "LD_PRELOAD": f"{self.folder}/tracer.so {given.get('LD_PRELOAD', '')}".strip(),
            "ASAN_OPTIONS": f"{given.get('ASAN_OPTIONS', '')}:verify_asan_link_order=0",
        }

    def take(self, log: Path) -> Trace:
        """Read and remove a log. One that cannot be read shows an unwatched program."""
        trace = read_trace(self.read(log, limits.REPORT_BYTES) or b"")
        log.unlink(missing_ok=True)
        return trace

    def read(self, path: Path, limit: int = limits.SOURCE_BYTES) -> bytes | None:
        try:
            return read_inside(self.folder, path, limit)
        except KernelgateError:
            return None

    def inside(self, paths: Iterable[str]) -> set[str]:
        """Return the paths that are in the checkout, from its root, both as named and where links lead."""
        roots = (self.root, self._plain.checkout.root, self._plain.checkout.work_tree)
        prefixes = [f"{root}/" for root in roots if root]
        forms = {f"{form}/" for path in paths for form in (os.path.normpath(path), self.real_path(path))}
        return {
            form[len(prefix) : -1]
            for form in forms
            if (prefix := next((prefix for prefix in prefixes if form.startswith(prefix)), None))
        }
