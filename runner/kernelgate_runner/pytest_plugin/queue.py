"""The context and queue that a pytest run's kernels share, and the programs built in them."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pyopencl as cl
import pytest

from kernelgate_runner.devices.opencl import oclgrind
from kernelgate_runner.pytest_plugin.choice import describe, open_device

__tracebackhide__ = True


class DeviceQueue:
    def __init__(self, device: cl.Device) -> None:
        self.device = device
        self.is_oclgrind = describe(device).driver == "oclgrind"
        self.context = self._watched_context() if self.is_oclgrind else cl.Context([device])
        self.queue = cl.CommandQueue(self.context)
        self._programs: dict[tuple[str, ...], cl.Program] = {}

    def _watched_context(self) -> cl.Context:
        with tempfile.NamedTemporaryFile() as log:
            self._log = os.dup(log.fileno())
            with patch.dict(os.environ, {**oclgrind.ENV, **oclgrind.NEVER_SILENT, "OCLGRIND_LOG": log.name}):
                return cl.Context([self.device])

    def simulator_report(self) -> str | None:
        """Return the first error that Oclgrind has logged since the last call."""
        if not self.is_oclgrind:
            return None
        logged = os.read(self._log, 1 << 16)
        os.lseek(self._log, 0, os.SEEK_END)
        return oclgrind.first_report(logged.decode(errors="replace"))

    def program(
        self, path: Path, defines: Mapping[str, object], includes: Sequence[Path], options: Sequence[str]
    ) -> cl.Program:
        # Drivers split options at spaces, so defines go in the text.
        values = {name: int(v) if isinstance(v, bool | np.bool_) else v for name, v in defines.items()}
        macros = "".join(f"#define {name} {value}\n" for name, value in values.items())
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        source = f'{macros}#line 1 "{path.as_posix()}"\n{text}'  # Or errors would name a temporary file.
        key = (source, *map(str, includes), *options)
        if key not in self._programs:
            self._programs[key] = self._build(path, source, includes, options)
        return self._programs[key]

    def _build(self, path: Path, source: str, includes: Sequence[Path], options: Sequence[str]) -> cl.Program:
        with tempfile.TemporaryDirectory() as links:
            # Quoting does not protect a space from every driver; another name for the folder does.
            aliases = {f: Path(links, f"{n}_") for n, f in enumerate(includes) if " " in str(f)}
            for folder, alias in aliases.items():
                alias.symlink_to(folder)
            flags = [f"-I{aliases.get(folder, folder)}" for folder in includes]
            program = cl.Program(self.context, source)
            try:
                # pyopencl's cache can serve stale code when only a header changed.
                program.build([*flags, "-cl-kernel-arg-info", *options], cache_dir=False)  # type: ignore[arg-type]
                return program
            except cl.Error as error:
                log = _compiler_log(error)
        for folder, alias in aliases.items():
            log = log.replace(str(alias), str(folder))
        pytest.fail(f"{path.name} does not compile:\n{log}")


def _compiler_log(error: cl.Error) -> str:
    """Return the compiler's log from its first error on, without pyopencl's preamble."""
    lines = [line for line in str(error).splitlines() if line.strip()]
    first = next((index for index, line in enumerate(lines) if "error" in line), 0)
    return "\n".join(lines[first:])


@cache
def device_queue() -> DeviceQueue:
    return DeviceQueue(open_device())
