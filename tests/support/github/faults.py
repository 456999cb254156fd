"""Injected failures. They spare people's own tokens, so that a test can act while the App fails."""

import asyncio
import contextlib
import inspect
import re
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass

from kernelgate_demo.localhub.access import Caller
from kernelgate_demo.localhub.quota import primary_limit, secondary_limit
from kernelgate_demo.localhub.refusals import ApiError


@dataclass
class Fault:
    method: str
    path: str
    count: float
    error: Callable[[], ApiError] | None
    hook: Callable[[], object] = lambda: None
    applied: bool = False  # Whether the request takes effect first.
    hits: int = 0


class Faults:
    """The pending faults. `method` and `path` are regular expressions; `count` may be `math.inf`."""

    def __init__(self) -> None:
        self._faults: list[Fault] = []
        self._cleared = asyncio.Event()

    def _add(self, fault: Fault) -> Fault:
        self._faults.append(fault)
        return fault

    def fail(
        self,
        method: str = "",
        path: str = "",
        *,
        status: int = 502,
        count: float = 1,
        message: str = "Injected failure",
    ) -> Fault:
        return self._add(Fault(method, path, count, lambda: ApiError(status, message)))

    def primary_limit(self, method: str = "", path: str = "", *, reset_in: float = 1) -> Fault:
        return self._add(Fault(method, path, 1, lambda: primary_limit(time.time() + reset_in)))

    def secondary_limit(
        self, method: str = "", path: str = "", *, status: int = 403, retry_after: float | None = 1
    ) -> Fault:
        return self._add(Fault(method, path, 1, lambda: secondary_limit(retry_after, status)))

    def hang(self, method: str = "", path: str = "", *, count: float = 1) -> Fault:
        """Wait until `clear()`, then answer 504 without applying the request."""
        wait = self._cleared.wait
        return self._add(Fault(method, path, count, lambda: ApiError(504, "Gateway Timeout"), wait))

    def after_write(
        self,
        method: str = "",
        path: str = "",
        *,
        hook: Callable[[], object] = lambda: None,
        status: int | None = 502,
        count: float = 1,
    ) -> Fault:
        """Apply the request, call `hook` (it may be async), then answer `status`, or truthfully if None."""
        error = None if status is None else lambda: ApiError(status, "Injected failure")
        return self._add(Fault(method, path, count, error, hook, applied=True))

    def clear(self) -> None:
        self._faults.clear()
        self._cleared.set()
        self._cleared = asyncio.Event()

    @contextlib.asynccontextmanager
    async def around(self, caller: Caller, method: str, path: str) -> AsyncIterator[None]:
        live = (it for it in self._faults if it.hits < it.count and caller.kind != "person")
        fault = next((it for it in live if re.search(it.method, method) and re.search(it.path, path)), None)
        if fault is None:
            yield
            return
        fault.hits += 1
        if fault.applied:
            yield
        if inspect.isawaitable(result := fault.hook()):
            await result
        if fault.error:
            raise fault.error()
