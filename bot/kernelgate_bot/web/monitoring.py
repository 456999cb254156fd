"""/healthz and /metrics. Both are open, so they hold counts and never a name."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from kernelgate.model.jobs import JobState
from kernelgate_bot.errors import StoreUnavailable
from kernelgate_bot.scheduler.roster import state_of
from kernelgate_bot.services import SERVICES
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.inbox import State
from kernelgate_bot.store.rows import RunnerDevice
from kernelgate_bot.store.schema import devices, inbox, jobs, tasks

routes = web.RouteTableDef()

_UNHEALTHY_SECONDS = 3


@dataclass
class _Gauges(Collector):
    families: list[GaugeMetricFamily]

    def add(self, name: str, meaning: str, value: float) -> None:
        self.families.append(GaugeMetricFamily(f"kernelgate_{name}", meaning, value))

    def add_by(self, label: str, name: str, meaning: str, values: Mapping[str, float]) -> None:
        family = GaugeMetricFamily(f"kernelgate_{name}", meaning, labels=[label])
        for key, value in values.items():
            family.add_metric([key], value)
        self.families.append(family)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        return iter(self.families)


async def _set_aside(tx: Transaction) -> dict[str, int]:
    return {
        "event": await tx.scalar(select(func.count()).where(inbox.c.state == State.SET_ASIDE)),
        "task": await tx.scalar(select(func.count()).where(tasks.c.set_aside)),
    }


@routes.get("/healthz")
async def health(request: web.Request) -> web.Response:
    database = request.app[SERVICES].database
    if database.clock() < database.failed_at + _UNHEALTHY_SECONDS:  # A full disk can still be read.
        raise StoreUnavailable("the database failed a moment ago")
    async with database.read() as tx:
        return web.json_response({"status": "ok", "set_aside": sum((await _set_aside(tx)).values())})


@routes.get("/metrics")
async def metrics(request: web.Request) -> web.Response:
    services, gauges = request.app[SERVICES], _Gauges([])
    now = services.now()
    async with services.database.read() as tx:
        received = await tx.scalar(
            select(func.min(inbox.c.received_at)).where(inbox.c.state == State.WAITING)
        )
        gauges.add("inbox_lag_seconds", "Age of the oldest event not yet handled", now - (received or now))
        due = await tx.scalar(select(func.min(tasks.c.due_at)).where(tasks.c.due_at < now))
        gauges.add("task_lag_seconds", "How long the most overdue task has been due", now - (due or now))
        gauges.add_by("kind", "set_aside", "Events and tasks that keep failing", await _set_aside(tx))
        queued = await tx.scalar(
            select(func.min(jobs.c.queued_at)).where(jobs.c.state == JobState.QUEUED, ~jobs.c.idle)
        )
        gauges.add("queue_wait_seconds", "Age of the oldest queued job, probes aside", now - (queued or now))
        counts = {
            state.value: await tx.scalar(select(func.count()).where(jobs.c.state == state))
            for state in (JobState.QUEUED, JobState.RUNNING)
        }
        gauges.add_by("state", "jobs", "Unfinished jobs", counts)
        known = await tx.all(RunnerDevice, select(devices))
    online = {device.runner_id for device in known if device.is_online(now)}
    gauges.add("runners_online", "Runners heard from lately", len(online))
    states = Counter({"online": 0, "sick": 0, "offline": 0})
    states.update(state_of(device, now) for device in known)
    gauges.add_by("state", "devices", "Devices by health", states)
    quotas = {
        str(key): each.quota for key, each in services.app.installations.items() if each.quota is not None
    }
    gauges.add_by("installation", "github_quota_remaining", "Requests left this hour, as last seen", quotas)
    return web.Response(body=generate_latest(gauges), headers={"Content-Type": CONTENT_TYPE_LATEST})
