"""The number of disabled tests over time, as a line of steps in a box of 100 by 100."""

from collections.abc import Sequence
from typing import NamedTuple

from kernelgate_bot.store.tracking_rows import Count


class Plot(NamedTuple):
    path: str
    top: int
    first: Count
    last: Count


def plot(counts: Sequence[Count], now: float) -> Plot | None:
    if not counts:
        return None
    first, top = counts[0], max(1, *(each.disabled for each in counts))
    span = max(1, now - first.at, counts[-1].at - first.at)
    steps = "".join(
        f"H{100 * (each.at - first.at) / span:.2f}V{100 - 100 * each.disabled / top:.2f}"
        for each in counts[1:]
    )
    return Plot(f"M0 {100 - 100 * first.disabled / top:.2f}{steps}H100", top, first, counts[-1])
