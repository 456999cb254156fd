"""Pair the definitions that a change takes out with those that it brings in."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

T = TypeVar("T", bound=Hashable)
_Key = Callable[[T], Hashable]


def pair_up(gone: Iterable[T], new: Iterable[T], *keys: tuple[_Key[T], _Key[T]]) -> dict[T, T]:
    """Map old definitions to new ones, one to one. Each pair of functions keys both sides, surest first."""
    pairs: dict[T, T] = {}
    left, free = list(gone), dict.fromkeys(new)
    for old_key, new_key in keys:
        waiting = defaultdict(list)
        for each in reversed(free):
            waiting[new_key(each)].append(each)
        waiting.pop(None, None)
        for each in left:
            if candidates := waiting.get(old_key(each)):
                pairs[each] = candidates.pop()
                del free[pairs[each]]
        left = [each for each in left if each not in pairs]
    return pairs
