"""Decide whether a change is tested merged with the tip of its base branch."""

from collections.abc import Sequence

from kernelgate.engine.fleet import Fleet
from kernelgate.engine.plan.model import PlannedJob
from kernelgate.model.jobs import MERGE

OLD_RUNNERS = "the runners that are online are too old to check out a merge"


def unmerged_note(why: str) -> str:
    return f"The change was tested alone, not merged with its base branch, because {why}."


def needs_old_runner(jobs: Sequence[PlannedJob], fleet: Fleet, now: float) -> bool:
    """Return whether some job's device is online only at runners that cannot check out a merge."""
    online = [each for each in fleet.devices if each.is_online(now)]
    for job in (pinned for planned in jobs for pinned in planned.pinned_jobs()):
        able = [
            each
            for each in online
            if each.can_take(job.device.match, job.spec.requires - {MERGE}, trusted=True)
        ]
        if able and not any(MERGE in each.capabilities for each in able):
            return True
    return False
