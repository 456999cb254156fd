"""Serve /healthz and /metrics. Both are public, so they hold counts and never a name."""

from collections import Counter
from collections.abc import Mapping

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest

from kernelgate.model.jobs import JobState
from kernelgate_bot.errors import StoreUnavailable
from kernelgate_bot.scheduler.roster import with_states
from kernelgate_bot.services import SERVICES
from kernelgate_bot.store import upkeep

routes = web.RouteTableDef()

_UNHEALTHY_SECONDS = 3


@routes.get("/healthz")
async def health(request: web.Request) -> web.Response:
    database = request.app[SERVICES].database
    if database.clock() < database.failed_at + _UNHEALTHY_SECONDS:  # A full disk can still be read.
        raise StoreUnavailable("the database failed a moment ago")
    async with database.read() as tx:
        set_aside = await upkeep.count_set_aside(tx)
    return web.json_response({"status": "ok", "set_aside": sum(set_aside.values())})


@routes.get("/metrics")
async def metrics(request: web.Request) -> web.Response:
    services, registry = request.app[SERVICES], CollectorRegistry()

    def gauge(name: str, meaning: str, value: float) -> None:
        Gauge(f"kernelgate_{name}", meaning, registry=registry).set(value)

    def gauges(label: str, name: str, meaning: str, values: Mapping[str, float]) -> None:
        family = Gauge(f"kernelgate_{name}", meaning, [label], registry=registry)
        for key, value in values.items():
            family.labels(key).set(value)

    async with services.database.read() as tx:
        now, lags, devices = tx.now(), await upkeep.lags(tx), await upkeep.all_devices(tx)
        set_aside = await upkeep.count_set_aside(tx)
        jobs = await upkeep.count_jobs(tx, JobState.QUEUED, JobState.RUNNING)
    online = {device.runner_id for device in devices if device.is_online(now)}
    states = Counter({"online": 0, "sick": 0, "offline": 0})
    states.update(state for _, state in with_states(devices, now))
    quotas = {str(key): api.quota for key, api in services.app.installations.items() if api.quota is not None}
    gauge("inbox_lag_seconds", "Age of the oldest event not yet handled", lags.inbox)
    gauge("task_lag_seconds", "How long the most overdue task has been due", lags.tasks)
    gauges("kind", "set_aside", "Events and tasks that keep failing", set_aside)
    gauge("queue_wait_seconds", "Age of the oldest queued job, probes aside", lags.queue)
    gauges("state", "jobs", "Unfinished jobs", jobs)
    gauge("runners_online", "Runners heard from lately", len(online))
    gauges("state", "devices", "Devices by health", states)
    gauges("installation", "github_quota_remaining", "Requests left this hour, as last seen", quotas)
    return web.Response(body=generate_latest(registry), headers={"Content-Type": CONTENT_TYPE_LATEST})
