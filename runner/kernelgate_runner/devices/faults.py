"""Watching for faults that a device reports but that do not fail the test's program."""

import asyncio
import os
import secrets
from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from kernelgate import limits
from kernelgate.model.results import Result, Status
from kernelgate_runner.devices.opencl import oclgrind


class Detector(NamedTuple):
    """A tool that logs faults, such as races, to the file that a variable names."""

    name: str
    log_variable: str
    many_tests_env: Mapping[str, str]
    first_report: Callable[[str], str | None]


class Fault(NamedTuple):
    detector: str
    report: str


_BY_FEATURE = {
    "simulator": Detector("Oclgrind", "OCLGRIND_LOG", oclgrind.NEVER_SILENT, oclgrind.first_report)
}


class FaultWatcher(ExitStack):
    """Collects the faults of one test's programs, wherever their output goes. Most devices report none."""

    def __init__(self, features: Collection[str]) -> None:
        super().__init__()
        self._detector = next((_BY_FEATURE[name] for name in _BY_FEATURE if name in features), None)
        self._pipe: int | None = None
        self._logged = bytearray()

    def listen(self, scratch: Path) -> dict[str, str]:
        """Open a log until the watcher is closed, and return the variables that send faults to it."""
        if not self._detector:
            return {}
        path = scratch / f"faults-{secrets.token_hex(8)}"
        os.mkfifo(path)  # A pipe, since each new OpenCL context would empty a file.
        self.callback(path.unlink, missing_ok=True)
        self._pipe = os.open(path, os.O_RDWR | os.O_NONBLOCK | os.O_NOFOLLOW)
        self.callback(os.close, self._pipe)
        asyncio.get_running_loop().add_reader(self._pipe, self._read)
        self.callback(asyncio.get_running_loop().remove_reader, self._pipe)
        return {self._detector.log_variable: str(path)}

    def send_to(self, output: Path) -> dict[str, str]:
        """Return the variables that send the faults of many tests to `output`, which the caller reads."""
        detector = self._detector
        return {**detector.many_tests_env, detector.log_variable: str(output)} if detector else {}

    def _read(self) -> None:
        if self._pipe is not None:
            with suppress(BlockingIOError):
                self._logged += os.read(self._pipe, limits.MIB)
            del self._logged[limits.LOG_CHARACTERS // 2 :]

    def first_fault(self, printed: str) -> Fault | None:
        """Return the first fault in the log or in `printed`, where it goes without the variables."""
        if not self._detector:
            return None
        self._read()
        report = self._detector.first_report(f"{self._logged.decode(errors='replace')}\n{printed}")
        return Fault(self._detector.name, report) if report else None

    def judge(self, result: Result, printed: str) -> Result:
        """Return the result, failed if there was a fault. A test that was expected to fail has done so."""
        fault = self.first_fault(printed)
        if not fault or result.status in (Status.EXPECTED_FAILURE, Status.CRASHED, Status.TIMED_OUT):
            return result
        return result.model_copy(update={"status": Status.FAILED, "message": ": ".join(fault)})
