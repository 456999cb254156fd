"""What only the triage page reads from the store."""

from sqlalchemy import func, select

from kernelgate.model.jobs import JobState
from kernelgate_bot.store.database import Transaction
from kernelgate_bot.store.schema import jobs, report_pieces


async def streamed_failures(tx: Transaction, repository_id: int) -> dict[int, int]:
    """Return, by run id, how many failing results the running jobs have sent so far."""
    counted = (
        select(jobs.c.run_id, func.sum(report_pieces.c.failures))
        .join_from(jobs, report_pieces, report_pieces.c.job_id == jobs.c.id)
        .where(jobs.c.state == JobState.RUNNING, jobs.c.repository_id == repository_id)
    )
    return {run_id: int(failures) for run_id, failures in await tx.execute(counted.group_by(jobs.c.run_id))}
