"""A job's place in the queue.

The queue is ordered by `rank`, a moment in time. Urgency is a head start, so a job that has waited longer
than the difference passes a more urgent newcomer, and nothing starves.
"""

from collections.abc import Sequence

from kernelgate.engine.plan.model import PlannedJob
from kernelgate_bot.store.rows import Job, Run, Urgency

_HOUR = 3600.0
HEAD_START = {
    Urgency.LOW: 0.0,
    Urgency.NORMAL: 2 * _HOUR,
    Urgency.HIGH: 8 * _HOUR,
    Urgency.BLOCKER: 24 * _HOUR,
}
_FAIR_SHARE_SECONDS = 300.0
"""Each further job of a commit for the same device takes its turn this much later, letting others in."""
_IDLE_SECONDS = 1e10


def new_jobs(
    run: Run,
    planned: Sequence[PlannedJob],
    *,
    trusted: bool,
    now: float,
    urgency: Urgency = Urgency.NORMAL,
    idle: bool = False,
    waiting: Sequence[Job] = (),
) -> list[Job]:
    """`waiting` are the jobs that the commit has in the queue already."""
    jobs = list(waiting)
    for each in planned:
        turn = now + _FAIR_SHARE_SECONDS * sum(job.rule.match == each.device.match for job in jobs)
        jobs.append(
            Job(
                run_id=run.id,
                repository_id=run.repository_id,
                spec=each.spec,
                rule=each.device,
                fingerprint=each.fingerprint,
                trusted=trusted,
                idle=idle,
                queued_at=now,
                turn=turn,
                rank=turn + (_IDLE_SECONDS if idle else -HEAD_START[urgency]),
            )
        )
    return jobs[len(waiting) :]
