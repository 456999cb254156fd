"""Running the tests of a split job together, once a shard has seen them leave new state behind."""

from kernelgate.engine.run import Run
from kernelgate.engine.state import RunState
from kernelgate.engine.verdict.model import Verdict
from kernelgate.model.jobs import JobState, NewJob, TestJob

_WHOLE = {"only": None, "exclude": (), "shard": False, "together": True}


def rejoined_jobs(state: RunState[Run]) -> list[NewJob]:
    """Return one job for each cell whose shards have ended with such state, and without a failure.

    A cell that fails waits for its retest, since a pass in the new job would count as one.
    """
    shards = TestJob.among(job for job in state.jobs if job.report.leaked and state.may_run)
    queue = []
    for job in {job.key: job for job in shards}.values():
        cell = next(each for each in state.judgement_at(job.commit).cells if each.cell == job.spec.cell)
        ended = cell.state in (JobState.DONE, JobState.HANDED_ON)
        if cell.leaked and ended and not cell.problems and cell.verdict is not Verdict.FAIL:
            spec = job.spec.model_copy(update=_WHOLE)
            queue.append(NewJob(spec=spec, device=job.rule, fingerprint=job.fingerprint, commit=job.commit))
    return queue
