"""Answers that are kept for a while, and worked out once however many visitors ask at the same time."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, Generic, TypeVar

from cachetools import TTLCache

T = TypeVar("T")


class Memo(Generic[T]):
    def __init__(self, size: int, seconds: float) -> None:
        self._answers: TTLCache[Hashable, asyncio.Task[T]] = TTLCache(size, seconds)

    async def get(self, key: Hashable, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        answer = self._answers.get(key)
        if answer is None or (answer.done() and (answer.cancelled() or answer.exception())):
            answer = self._answers[key] = asyncio.create_task(work())
        return await asyncio.shield(answer)
