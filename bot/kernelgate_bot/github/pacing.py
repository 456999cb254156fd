"""Spacing an installation's writes within GitHub's secondary limits, across all replicas."""

import asyncio
from collections import defaultdict

from sqlalchemy import delete, func, insert, select

from kernelgate_bot.errors import Later
from kernelgate_bot.store.database import Database
from kernelgate_bot.store.schema import github_writes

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
        mine = github_writes.c.installation_id == installation_id
        async with self._database.write() as tx:
            await tx.lock(f"writes {installation_id}")
            now = tx.now()
            await tx.execute(delete(github_writes).where(mine, github_writes.c.at < now - _HOUR - _SPACING))
            booked = select(func.count(), func.min(github_writes.c.at), func.max(github_writes.c.at)).where(
                mine
            )
            count, first, last = (await tx.execute(booked)).one()
            moment = max(now, (last or 0) + _SPACING)
            if count >= self._writes_per_hour * (1 if urgent else _PROGRESS_SHARE):
                raise Later(self._put_off(installation_id, urgent, first + _HOUR + _SPACING))
            if moment - now > _PATIENCE[urgent]:
                raise Later(self._put_off(installation_id, urgent, moment))
            await tx.execute(insert(github_writes).values(installation_id=installation_id, at=moment))
        await asyncio.sleep(moment - self._database.clock())

    def _put_off(self, installation_id: int, urgent: bool, earliest: float) -> float:
        """Staggered, so that everything put off does not come back at once."""
        key = installation_id, urgent
        next_in_line = min(self._put_off_until[key] + 2 * _SPACING, earliest + _LONGEST_STAGGER)
        self._put_off_until[key] = max(earliest, next_in_line)
        return self._put_off_until[key]
