"""Keep how much device time each pull request's run used, and how much its selection saved."""

import asyncio
import json
from collections.abc import Mapping

from kernelgate.engine.advance import Step
from kernelgate.engine.branches.misses import device_time
from kernelgate.model.jobs import Cell
from kernelgate_bot.services import Services
from kernelgate_bot.store import branches, overview
from kernelgate_bot.store.branch_rows import Saving
from kernelgate_bot.store.rows import StoredRun


async def note_saving(services: Services, step: Step[StoredRun]) -> None:
    """Count a run that has just ended, once a full run has shown how long every test takes."""
    state, run = step.state, step.state.run
    if run.conclusion or run.plan_error or not (step.summary.conclusion and state.everything_ran):
        return
    async with services.database.read() as tx:
        if not await branches.has_durations(tx, run.repository_id):
            return
        histories = await overview.history_texts(tx, run.repository_id)
    time = await asyncio.to_thread(lambda: device_time(state, _durations(histories)))
    async with services.database.write() as tx:
        row = Saving(run_id=run.id, repository_id=run.repository_id, at=tx.now(), **time._asdict())
        await branches.save_saving(tx, row)


def _durations(histories: Mapping[Cell, str]) -> dict[Cell, dict[str, float]]:
    return {
        cell: {test: past.get("seconds", 0) for test, past in json.loads(text).get("tests", {}).items()}
        for cell, text in histories.items()
    }
