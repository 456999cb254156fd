"""Signed webhooks, stored durably while the worker acts on them."""

import asyncio
import json
import multiprocessing
import sqlite3
import sys
import uuid
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median

from benchmarks import senders
from benchmarks.deployment import Server, local_github, serving, serving_bot, verdicts
from benchmarks.figures import Figure
from tests.support.bench import FILES
from tests.support.hub import Project, create_project, eventually

_PULLS = 20
_DELIVERIES = 4000
_RUNS = 5


async def _payloads(project: Project) -> list[bytes]:
    for index in range(_PULLS):
        await project.maintainer.push(f"change-{index}", {f"tests/test_{index}.py": "def test_new(): pass\n"})
        await project.maintainer.open_pull(f"change-{index}", body="Why this change is needed. " * 40)
    await eventually(lambda: len(verdicts(project)) == _PULLS)
    return [json.dumps(it.payload).encode() for it in project.hub.webhooks.log if it.event == "pull_request"]


async def measure(scratch: Path) -> list[Figure]:
    async with local_github(scratch) as hub:
        project = await create_project(hub, FILES)
        secret = project.app.webhook_secret
        async with (
            serving([sys.executable, "-m", "benchmarks.bare_receiver"], {"SECRET": secret}, scratch) as bare,
            serving_bot(project, scratch, f"sqlite:///{scratch}/bot.db", paced=False) as bot,
        ):
            bodies = await _payloads(project)
            rates: dict[Server, list[float]] = {bare: [], bot: []}
            sent: dict[Server, set[str]] = {bare: set(), bot: set()}
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                for server in (bare, bot) * _RUNS:
                    await bot.idle()
                    ids = [str(uuid.uuid4()) for _ in range(_DELIVERIES)]
                    sending = pool.submit(senders.send, server.port, secret, bodies, ids)
                    rates[server].append(await asyncio.wrap_future(sending))
                    sent[server].update(ids)
                bot.process.kill()  # Whatever it answered for must be in the file by now.
    with closing(sqlite3.connect(scratch / "bot.db")) as database:
        kept = database.execute("SELECT delivery FROM inbox WHERE state != 'set_aside'")
        lost = sent[bot] - {delivery for (delivery,) in kept}
    ours, theirs = median(rates[bot]), median(rates[bare])
    return [
        Figure(
            f"Signed webhooks of {len(bodies[0]) / 1000:.0f} kB, {senders.CLIENTS} clients, stored",
            f"{ours:,.0f} a second ({ours / theirs:.2f}); {len(lost)} of {len(sent[bot]):,} lost",
            f"{theirs:,.0f} a second: aiohttp and gidgethub storing nothing",
            "at least 0.3 of its rate; none lost",
            ours >= 0.3 * theirs and not lost,
        )
    ]
