"""GitHub's primary and secondary rate limits."""

import math
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field

from kernelgate_demo.localhub.access import Caller
from kernelgate_demo.localhub.refusals import ApiError


@dataclass
class Limits:
    """Rate limits. The defaults are GitHub's."""

    requests_per_hour: int = 5000
    anonymous_per_hour: int = 60
    points_per_minute: int = 900
    content_per_minute: int = 80
    content_per_hour: int = 500

    @classmethod
    def off(cls) -> "Limits":
        return cls(*[10**9] * 5)


def primary_limit(reset: float) -> ApiError:
    headers = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(math.ceil(reset))}
    return ApiError(403, "API rate limit exceeded", headers)


def secondary_limit(retry_after: float | None, status: int = 403) -> ApiError:
    headers = {} if retry_after is None else {"retry-after": str(math.ceil(retry_after))}
    return ApiError(status, "You have exceeded a secondary rate limit", headers)


@dataclass
class _Usage:
    used: int = 0
    reset: float = 0
    points: deque[float] = field(default_factory=deque)
    content_minute: deque[float] = field(default_factory=deque)
    content_hour: deque[float] = field(default_factory=deque)


class Quota:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._usage: defaultdict[object, _Usage] = defaultdict(_Usage)

    def _of(self, caller: Caller) -> _Usage:
        usage = self._usage[caller.installation or caller.account or caller.app]
        if usage.reset <= time.time():
            usage.used, usage.reset = 0, time.time() + 3600
        return usage

    def usage(self, caller: Caller) -> dict[str, int]:
        usage, limits = self._of(caller), self.limits
        limit = limits.anonymous_per_hour if caller.kind == "anonymous" else limits.requests_per_hour
        return {
            "limit": limit,
            "used": usage.used,
            "remaining": max(0, limit - usage.used),
            "reset": math.ceil(usage.reset),
        }

    def charge(self, caller: Caller, *, write: bool, creates: bool) -> None:
        usage, limits, now = self._of(caller), self.limits, time.time()
        if self.usage(caller)["remaining"] == 0:
            raise primary_limit(usage.reset)
        windows = [(usage.points, 5 if write else 1, limits.points_per_minute, 60)]
        if creates:
            windows.append((usage.content_minute, 1, limits.content_per_minute, 60))
            windows.append((usage.content_hour, 1, limits.content_per_hour, 3600))
        for spent, cost, limit, length in windows:
            while spent and spent[0] <= now - length:
                spent.popleft()
            if (excess := len(spent) + cost - limit) > 0:
                raise secondary_limit(spent[excess - 1] + length - now if excess <= len(spent) else length)
        for spent, cost, _, _ in windows:
            spent.extend([now] * cost)
        usage.used += 1

    def refund(self, caller: Caller) -> None:
        """Give back a signed-in caller's request, as GitHub does for a 304."""
        if caller.kind != "anonymous":
            self._of(caller).used -= 1
