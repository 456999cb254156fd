import asyncio
import json
import logging
import re
from itertools import pairwise

import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import func, select

from kernelgate.model.results import Result
from kernelgate_bot import logs
from kernelgate_bot.errors import Later
from kernelgate_bot.github.pacing import Pacer
from kernelgate_bot.github.transport import limited_until
from kernelgate_bot.store import jobs
from kernelgate_bot.store.database import open_database
from kernelgate_bot.store.schema import github_writes, inbox
from kernelgate_bot.triggers import retention
from tests.support.bench import FAILING, GPU, ONE
from tests.support.repos import ROOT


async def test_metrics_show_the_queue_the_devices_and_the_quota(bench):
    await (await bench.wire(GPU)).hello(sickness="fell off the bus")
    await bench.pull()

    async with bench.hub.session.get(f"{bench.url}/metrics") as reply:
        families = text_string_to_metric_families(await reply.text())
    values = {
        (each.name, *each.labels.values()): each.value for family in families for each in family.samples
    }

    assert values["kernelgate_jobs", "queued"] == values["kernelgate_devices", "sick"] == 1
    assert values["kernelgate_runners_online",] == 1
    assert values["kernelgate_inbox_lag_seconds",] == 0
    assert values["kernelgate_queue_wait_seconds",] > 0
    assert values["kernelgate_github_quota_remaining", str(bench.project.installation.id)] > 0
    documented = re.findall(r"`(kernelgate_\w+)`", (ROOT / "docs/operating.md").read_text())
    assert set(documented) == {name for name, *_ in values}


async def test_logs_are_json_and_carry_delivery_pull_request_and_job(bench, caplog):
    caplog.handler.setFormatter(logs.JsonFormatter())
    with caplog.at_level(logging.INFO, "kernelgate_bot"):
        wire = await bench.wire()
        number = await bench.pull()
        lease = await wire.work()

    lines = [json.loads(line) for line in caplog.text.splitlines()]
    opened = next(each for each in bench.hub.webhooks.log if each.name == "pull_request.opened")
    assert any(opened.guid in line.get("delivery", "") for line in lines)
    assert any((line.get("job"), line.get("pull")) == (lease.job, str(number)) for line in lines)
    assert lease.source.token not in caplog.text


async def test_old_logs_and_events_expire_and_the_verdict_stays(bench):
    wire = await bench.wire()
    number = await bench.pull()
    logged = (Result(id=ONE, status="failed", message="short", log="long"), FAILING.results[1])
    lease = await wire.work(FAILING.model_copy(update={"results": logged}))
    await bench.settle()

    async def kept(days_later):
        bench.database.clock.skipped = days_later * 24 * 3600
        await retention.expire(bench.bot.services, None)
        bench.database.clock.skipped = 0
        async with bench.database.read() as tx:
            first = (await jobs.get(tx, lease.job)).report.results[0]
            return first.message, first.log, bool(await tx.scalar(select(func.count()).select_from(inbox)))

    assert await kept(29) == ("short", "long", True)
    assert await kept(31) == ("short", "", False)
    await bench.maintainer.label(number, "bug")
    assert (await bench.check(number)).conclusion == "failure"


@pytest.mark.parametrize(
    ("response", "until"),
    [
        ((403, {"retry-after": "7", "x-ratelimit-remaining": "0", "x-ratelimit-reset": "900"}, b""), 107),
        ((429, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "900"}, b""), 900),
        ((403, {}, b'{"message": "You have exceeded a secondary rate limit."}'), 160),
        ((429, {}, b""), 160),
        (
            (403, {"x-ratelimit-remaining": "9"}, b'{"message": "Resource not accessible by integration"}'),
            None,
        ),
    ],
)
def test_a_rate_limit_is_obeyed_as_github_documents(response, until):
    assert limited_until(response, 100) == until


async def test_writes_are_a_second_apart_and_progress_leaves_budget_for_verdicts(tmp_path, monkeypatch):
    real_sleep = asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: real_sleep(0))
    async with open_database(f"sqlite:///{tmp_path}/bot.db") as database:
        replicas = Pacer(database, 5), Pacer(database, 5)

        async def granted(urgent):
            for count in range(10):
                try:
                    await replicas[count % 2].turn(1, urgent)
                except Later:
                    return count
            return None

        assert (await granted(urgent=False), await granted(urgent=True)) == (3, 2)
        async with database.read() as tx:
            moments = (
                (await tx.execute(select(github_writes.c.at).order_by(github_writes.c.at))).scalars().all()
            )
        assert all(later - earlier >= 0.999 for earlier, later in pairwise(moments))
        await replicas[0].turn(2, urgent=False)
