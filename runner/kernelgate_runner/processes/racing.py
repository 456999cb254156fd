"""Running coroutines against each other, so that none is left running."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any, TypeVar

_T = TypeVar("_T")


@asynccontextmanager
async def running(work: Coroutine[Any, Any, _T]) -> AsyncIterator[asyncio.Task[_T]]:
    """Run `work` as a task. Leaving the block cancels it, and waits while it cleans up."""
    task = asyncio.create_task(work)
    try:
        yield task
    finally:
        task.cancel()
        await asyncio.shield(asyncio.gather(task, return_exceptions=True))


async def unless(event: asyncio.Event, work: Coroutine[Any, Any, _T]) -> _T | None:
    """Return the work's result, or None if the event is set first."""
    async with running(work) as task, running(event.wait()) as interrupted:
        await asyncio.wait([task, interrupted], return_when=asyncio.FIRST_COMPLETED)
        return task.result() if task.done() else None
