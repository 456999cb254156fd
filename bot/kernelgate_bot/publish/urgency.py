"""How urgent a pull request is, from evidence."""

from dataclasses import dataclass

from kernelgate.engine.verdict.model import Blame, ChangeKind
from kernelgate_bot.publish.labels import Catalogue, title_tags
from kernelgate_bot.store.rows import Urgency
from kernelgate_bot.subject import State


@dataclass(frozen=True)
class Reasoned:
    value: Urgency
    reason: str


def urgency_of(state: State, title: str, closes_urgent_issue: bool) -> Reasoned:
    """Decide the urgency. An outsider's title, description and tests never raise it."""
    judgement = state.judgement
    if state.trusted:
        if judgement.blamed(Blame.FIXED):
            return Reasoned(Urgency.BLOCKER, "fixes tests that fail on the base branch")
        if judgement.changed(ChangeKind.RESTORED):
            return Reasoned(Urgency.BLOCKER, "restores tests that the base branch has lost")
        if "hotfix" in title_tags(title):
            return Reasoned(Urgency.BLOCKER, "tagged as a hotfix")
        if any(each.failed_on_base for each in judgement.changed(ChangeKind.DISABLED)):
            return Reasoned(Urgency.HIGH, "disables a test that fails on the base branch")
        if closes_urgent_issue:
            return Reasoned(Urgency.HIGH, "closes an urgent issue")
    if Catalogue(state.run.config.labels).documentation_only(state):
        return Reasoned(Urgency.LOW, "changes only documentation")
    return Reasoned(Urgency.NORMAL, "nothing makes it more or less urgent")
