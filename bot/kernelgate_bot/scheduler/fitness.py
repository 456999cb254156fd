"""Which devices can take which jobs."""

from functools import lru_cache

from kernelgate.features import satisfies
from kernelgate.model.jobs import Device
from kernelgate_bot.store.rows import RunnerDevice

ONLINE_SECONDS = 90
"""A runner polls or sends a heartbeat more often than this."""
RECONNECT_SECONDS = 10
"""A runner that could not reach the bot has tried again by then."""

_satisfies = lru_cache(maxsize=4096)(satisfies)


def fits(device: Device, sandboxed: bool, match: str, trusted: bool) -> bool:
    return (trusted or sandboxed) and _satisfies(device.features, match)


def is_online(device: RunnerDevice, now: float) -> bool:
    return now - device.seen_at < ONLINE_SECONDS


def offers(device: RunnerDevice, match: str, trusted: bool, now: float) -> bool:
    return (
        is_online(device, now)
        and not device.sickness
        and fits(device.device, device.sandboxed, match, trusted)
    )
