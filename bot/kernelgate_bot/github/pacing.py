"""Space an installation's writes within GitHub's secondary limits, across all replicas."""

import asyncio
from collections import defaultdict

from kernelgate_bot.errors import Later
from kernelgate_bot.store import upkeep
from kernelgate_bot.store.database import Database

_SPACING = 1.0
_HOUR = 3600
_LONGEST_STAGGER = 120
_PROGRESS_SHARE = 0.6
"""Past this part of the hourly budget, only verdicts and answers are written."""
_PATIENCE = {True: 20.0, False: 3.0}
"""How far ahead a write may book. Progress books little, so a verdict is never far behind it."""


class Pacer:
    def __init__(self, database: Database, writes_per_hour: int) -> None:
        self._database = database
        self._writes_per_hour = writes_per_hour
        self._put_off_until: defaultdict[tuple[int, bool], float] = defaultdict(float)

    async def turn(self, installation_id: int, urgent: bool) -> None:
        """Wait for the next free moment, or raise Later if that is far off."""
        if not self._writes_per_hour:
            return
        async with self._database.write() as tx:
            count, first, last = await upkeep.booked_writes(tx, installation_id, tx.now() - _HOUR - _SPACING)
            now = tx.now()
            moment = max(now, (last or 0) + _SPACING)
            if count >= self._writes_per_hour * (1 if urgent else _PROGRESS_SHARE):
                raise Later(self._put_off(installation_id, urgent, first + _HOUR + _SPACING))
            if moment - now > _PATIENCE[urgent]:
                raise Later(self._put_off(installation_id, urgent, moment))
            await upkeep.book_write(tx, installation_id, moment)
        await asyncio.sleep(moment - self._database.clock())

    def _put_off(self, installation_id: int, urgent: bool, earliest: float) -> float:
        """Return when to try again, staggered so that postponed writes do not all come back at once."""
        key = installation_id, urgent
        next_in_line = min(self._put_off_until[key] + 2 * _SPACING, earliest + _LONGEST_STAGGER)
        self._put_off_until[key] = max(earliest, next_in_line)
        return self._put_off_until[key]
