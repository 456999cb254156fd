"""Running coroutines against each other, so that none is left running."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Coroutine, Sequence
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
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


async def merged(streams: Sequence[AsyncGenerator[_T, None]]) -> AsyncGenerator[_T, None]:
    """Yield the streams' items as they come. No stream is asked for another while the caller holds one."""
    asked: dict[asyncio.Future[_T], AsyncGenerator[_T, None]] = {}
    async with AsyncExitStack() as stack:
        for stream in streams:
            asked[asyncio.ensure_future(anext(await stack.enter_async_context(aclosing(stream))))] = stream
        try:
            while asked:
                done, _ = await asyncio.wait(asked, return_when=asyncio.FIRST_COMPLETED)
                ready = [task for task in asked if task in done]
                for task in ready:
                    if isinstance(task.exception(), StopAsyncIteration):
                        del asked[task]
                    else:
                        yield task.result()
                for stream in [asked.pop(task) for task in ready if task in asked]:
                    asked[asyncio.ensure_future(anext(stream))] = stream
        finally:
            for task in asked:
                task.cancel()
            await asyncio.shield(asyncio.gather(*asked, return_exceptions=True))
