"""Streaming one job's report to the bot, with heartbeats."""

import asyncio
import json
from collections import deque
from contextlib import suppress
from itertools import count

from kernelgate.model.protocol import Ending, Lease
from kernelgate.model.results import Report
from kernelgate_runner.agent.client import Client
from kernelgate_runner.redaction import redact

BATCH_BYTES = 512 * 1024
"""Under the 1 MiB that reverse proxies commonly allow."""
_HEARTBEAT_SECONDS = 5
_GATHER_SECONDS = 0.5
_RETRY_SECONDS = 600


def _clean(value: object) -> object:
    # A file name that is not UTF-8 holds surrogates, which JSON parsers refuse.
    return redact(value).encode(errors="replace").decode() if isinstance(value, str) else value


class Outbox:
    """A queue that regroups the pieces of a report into updates of a bounded size."""

    def __init__(self) -> None:
        self._items: deque[tuple[str, object, int]] = deque()
        self.size = 0

    def add(self, piece: Report) -> None:
        for name, items in piece.model_dump(exclude={"compared"}, exclude_defaults=True).items():
            for item in items:
                clean = {k: _clean(v) for k, v in item.items()} if isinstance(item, dict) else _clean(item)
                self._push(name, clean)
        if getattr(piece, "compared", False):
            self._push("compared", True)

    def _push(self, name: str, item: object) -> None:
        size = len(json.dumps(item)) + 2
        self._items.append((name, item, size))
        self.size += size

    def take(self, sequence: int, ending: Ending | None) -> str:
        """Return the next update as JSON. It has the ending only if nothing is left after it."""
        lists: dict[str, list[object]] = {}
        used = 0
        while self._items and (not used or used + self._items[0][2] <= BATCH_BYTES):
            name, item, size = self._items.popleft()
            lists.setdefault(name, []).append(item)
            used += size
        self.size -= used
        report = {**lists, "compared": "compared" in lists}
        return json.dumps({"sequence": sequence, "report": report, "ending": None if self.size else ending})


class Uplink:
    def __init__(self, client: Client, lease: Lease) -> None:
        self._client = client
        self._lease = lease
        self._outbox = Outbox()
        self._ending: Ending | None = None
        self._news = asyncio.Event()
        self._urgent = asyncio.Event()

    def emit(self, piece: Report) -> None:
        self._outbox.add(piece)
        self._news.set()

    def end(self, ending: Ending) -> None:
        self._ending = ending
        self._news.set()
        self._urgent.set()

    async def stream(self) -> None:
        """Send updates until the bot has the ending. Raise BotError if the lease is lost."""
        heartbeat = min(self._lease.seconds / 3, _HEARTBEAT_SECONDS)
        gather = min(_GATHER_SECONDS, heartbeat / 2)
        for sequence in count(1):
            if not self._outbox.size:
                await _wait(self._news, heartbeat - gather)
            self._news.clear()
            ending = self._ending
            update = self._outbox.take(sequence, ending)
            last = ending is not None and not self._outbox.size
            await self._client.update(self._lease, update, max(_RETRY_SECONDS, self._lease.seconds))
            if last:
                return
            if self._outbox.size < BATCH_BYTES:
                await _wait(self._urgent, gather)


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
