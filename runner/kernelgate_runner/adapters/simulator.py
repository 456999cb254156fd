"""Hearing Oclgrind's reports from the programs of one test, wherever the test sends their output."""

import asyncio
import os
import secrets
from contextlib import ExitStack, suppress

from kernelgate import limits
from kernelgate.model.results import Result
from kernelgate_runner.adapters.base import Workspace
from kernelgate_runner.devices.opencl import oclgrind


class SimulatorLog(ExitStack):
    """A named pipe, since each new context would empty a file. It does nothing on other devices."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.env: dict[str, str] = {}
        self._heard = bytearray()
        if "simulator" in workspace.features:
            path = workspace.checkout.scratch / f"oclgrind-{secrets.token_hex(8)}"
            os.mkfifo(path)
            self.callback(path.unlink, missing_ok=True)
            self._pipe = os.open(path, os.O_RDWR | os.O_NONBLOCK | os.O_NOFOLLOW)
            self.callback(os.close, self._pipe)
            asyncio.get_running_loop().add_reader(self._pipe, self._listen)
            self.callback(asyncio.get_running_loop().remove_reader, self._pipe)
            self.env["OCLGRIND_LOG"] = str(path)

    def _listen(self) -> None:
        with suppress(BlockingIOError):
            self._heard += os.read(self._pipe, limits.MIB)
        del self._heard[limits.LOG_CHARACTERS // 2 :]

    def heard(self, printed: str) -> str:
        """With what the test printed, for a program that was started without its environment."""
        if not self.env:
            return ""
        self._listen()
        return f"{self._heard.decode(errors='replace')}\n{printed}"

    def judge(self, result: Result, printed: str) -> Result:
        return oclgrind.judged(result, self.heard(printed))
