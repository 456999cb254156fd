"""How urgent a pull request is, from evidence."""

from dataclasses import dataclass

from kernelgate.engine.verdict.model import Blame, ChangeKind, Judgement
from kernelgate_bot.store.rows import Urgency


@dataclass(frozen=True)
class Reasoned:
    value: Urgency
    reason: str


@dataclass(frozen=True)
class Evidence:
    trusted: bool
    title_tags: frozenset[str]
    documentation_only: bool
    closes_urgent_issue: bool
    judgement: Judgement


def urgency_of(evidence: Evidence) -> Reasoned:
    """An outsider writes the title, the description and the tests, so none of them raises the urgency."""
    judgement = evidence.judgement
    if evidence.trusted:
        if judgement.blamed(Blame.FIXED):
            return Reasoned(Urgency.BLOCKER, "fixes tests that fail on the base branch")
        if judgement.changed(ChangeKind.RESTORED):
            return Reasoned(Urgency.BLOCKER, "restores tests that the base branch has lost")
        if "hotfix" in evidence.title_tags:
            return Reasoned(Urgency.BLOCKER, "tagged as a hotfix")
        if any(each.failed_on_base for each in judgement.changed(ChangeKind.DISABLED)):
            return Reasoned(Urgency.HIGH, "disables a test that fails on the base branch")
        if evidence.closes_urgent_issue:
            return Reasoned(Urgency.HIGH, "closes an urgent issue")
    if evidence.documentation_only:
        return Reasoned(Urgency.LOW, "changes only documentation")
    return Reasoned(Urgency.NORMAL, "nothing makes it more or less urgent")
