"""The check run."""

from dataclasses import replace
from itertools import islice

from kernelgate.engine.conclusion import Summary
from kernelgate.engine.run import Conclusion
from kernelgate_bot.github.models import CheckRun
from kernelgate_bot.github.repository import RepositoryApi
from kernelgate_bot.publish.annotations import Annotation, plan_annotations
from kernelgate_bot.subject import State

RETEST_FAILED = "retest-failed"
IN_PROGRESS = "The results appear here when every job has ended."
BREAKDOWN = Summary(Conclusion.FAILURE, "kernelgate could not process this commit")

_MOST_ANNOTATIONS = 50
_RETEST_BUTTON = {
    "label": "Retest failed",
    "description": "Run what did not pass again",
    "identifier": RETEST_FAILED,
}


def _annotation(each: Annotation) -> dict[str, object]:
    place = {"path": each.path, "start_line": each.line, "end_line": each.end_line}
    return {**place, "annotation_level": each.level, "title": each.title, "message": each.message[:4000]}


def _output(summary: Summary, text: str) -> dict[str, object]:
    return {"title": summary.headline[:250], "summary": text}


def _shows(check: CheckRun, summary: Summary, text: str) -> bool:
    output = {"title": check.output.title, "summary": check.output.summary}
    return check.conclusion == summary.conclusion and output == _output(summary, text)


async def publish_check(
    github: RepositoryApi, state: State, summary: Summary, text: str, details_url: str | None
) -> None:
    """Make the commit's newest check run say this. GitHub's merge button goes by the newest."""
    run = state.run
    existing = await github.checks(run.head_sha)
    latest = existing[-1] if existing else None
    if latest is None or not _shows(latest, summary, text):
        withdraws_green = latest is not None and latest.conclusion == Conclusion.SUCCESS
        github = replace(github, urgent=summary.conclusion is not None or withdraws_green)
        external_id = f"{run.subject}:{run.id}:{run.round}"
        # A completed run cannot go back to in progress, and another round deserves its own record.
        reopened = (
            latest and latest.conclusion and (summary.conclusion is None or latest.external_id != external_id)
        )
        target = None if reopened else latest
        output = _output(summary, text)
        fields: dict[str, object] = {"external_id": external_id, "output": output, "status": "in_progress"}
        if details_url:
            fields["details_url"] = details_url
        if summary.conclusion:
            retestable = run.started and state.may_run and summary.conclusion is not Conclusion.SUCCESS
            fields |= {
                "status": "completed",
                "conclusion": summary.conclusion,
                "actions": [_RETEST_BUTTON] * retestable,
            }
            if not (target and target.output.annotations_count):  # Updates append, and would repeat them.
                output["annotations"] = list(
                    map(_annotation, islice(plan_annotations(state), _MOST_ANNOTATIONS))
                )
        if target:
            await github.update_check(target.id, fields)
        else:
            await github.create_check(run.head_sha, fields)
    for stray in existing[:-1]:  # Made by a request that timed out and went through all the same.
        if stray.conclusion is None:
            await _close(github, stray, Summary(Conclusion.CANCELLED, "Replaced by a newer check"))


async def withdraw_green(github: RepositoryApi, sha: str, headline: str) -> None:
    existing = await github.checks(sha)
    if existing and existing[-1].conclusion == Conclusion.SUCCESS:
        output = _output(Summary(None, headline), IN_PROGRESS)
        await github.create_check(sha, {"status": "in_progress", "output": output})


async def _close(github: RepositoryApi, check: CheckRun, summary: Summary) -> None:
    fields = {
        "status": "completed",
        "conclusion": summary.conclusion,
        "output": _output(summary, summary.headline),
    }
    await github.update_check(check.id, fields)


async def close_checks(github: RepositoryApi, sha: str, summary: Summary) -> None:
    for check in await github.checks(sha):
        if check.conclusion is None:
            await _close(github, check, summary)


async def report_breakdown(github: RepositoryApi, sha: str) -> None:
    """For a commit on which the bot itself keeps failing: neither pending for ever, nor left green."""
    text = "The bot's log has the error. It tries again at intervals, and on `/retest`."
    fields = {"status": "completed", "conclusion": BREAKDOWN.conclusion, "output": _output(BREAKDOWN, text)}
    await close_checks(github, sha, BREAKDOWN)
    existing = await github.checks(sha)
    if not existing or existing[-1].output.title != BREAKDOWN.headline:
        await github.create_check(sha, fields)
