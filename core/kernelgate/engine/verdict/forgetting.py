"""Drop a report's logs without changing what it excuses."""

from typing import get_args

from kernelgate.config.models import Excuse
from kernelgate.engine.verdict.outcomes import JobOutcomes
from kernelgate.model.jobs import Job, TestJob
from kernelgate.model.results import AnyReport


def without_logs(job: Job) -> AnyReport:
    """Return the job's report with no log. Excused failures share one digest, and others lose theirs."""
    excuses = get_args(Excuse)
    outcomes = (
        outcome for each in TestJob.among([job]) for outcome in JobOutcomes(each, excuses).outcomes.values()
    )
    alike = {
        outcome.result.id for outcome in outcomes if not outcome.blocks and outcome.blame in (None, *excuses)
    }
    stripped = {
        name: tuple(
            each.model_copy(update={"log": "", "digest": "alike" if each.digest and each.id in alike else ""})
            for each in getattr(job.report, name)
        )
        for name in ("results", "reruns", "base_results")
    }
    problems = tuple(each.model_copy(update={"log": ""}) for each in job.report.problems)
    return job.report.model_copy(update={**stripped, "problems": problems})
