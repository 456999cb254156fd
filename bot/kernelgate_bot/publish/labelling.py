"""Give a pull request its urgency and its labels."""

import re
from collections.abc import Sequence
from dataclasses import replace
from http import HTTPStatus
from urllib.parse import quote, urlsplit

from kernelgate.disabled.blockers.closing import closing_references
from kernelgate_bot.github.models import Issue, IssueEvent, PullRequest
from kernelgate_bot.github.repository import RepositoryApi, ignoring
from kernelgate_bot.publish.labels import Catalogue, label_changes
from kernelgate_bot.publish.urgency import Reasoned, urgency_of
from kernelgate_bot.store.rows import Pull, Urgency
from kernelgate_bot.subject import State

_MOST_CLOSED_ISSUES = 10
_FIX = re.compile(r"\b(?:(?:hot|bug)?fix|repair|revert|unbreak)", re.IGNORECASE)


def claims_fix(pull: PullRequest) -> bool:
    return bool(_FIX.search(pull.title) or closing_references(pull.body or "", pull.base.repo.full_name))


async def find_urgency(github: RepositoryApi, pull: PullRequest, row: Pull, state: State) -> Reasoned:
    catalogue = Catalogue(state.run.config.labels)
    if chosen := catalogue.chosen_urgency(row.label_choices):
        return Reasoned(chosen, "set by a person")
    closes_urgent_issue = state.trusted and await _closes_urgent_issue(github, pull, catalogue)
    return urgency_of(state, pull.title, closes_urgent_issue)


async def _closes_urgent_issue(github: RepositoryApi, pull: PullRequest, catalogue: Catalogue) -> bool:
    repo = github.repo
    references = closing_references(pull.body or "", repo.full_name, host=urlsplit(repo.html_url).netloc)
    numbers = [each.number for each in references if each.repository.lower() == repo.full_name.lower()]
    for number in numbers[:_MOST_CLOSED_ISSUES]:
        with ignoring(HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
            labels = Issue.model_validate(await github.get(f"/issues/{number}")).labels
            if {catalogue.urgency_named(label.name) for label in labels} & {Urgency.HIGH, Urgency.BLOCKER}:
                return True
    return False


async def publish_labels(
    github: RepositoryApi, pull: PullRequest, row: Pull, state: State, events: Sequence[IssueEvent]
) -> None:
    catalogue = Catalogue(state.run.config.labels)
    earned = catalogue.earned(state, pull.title, row.urgency)
    present = [label.name for label in pull.labels]
    add, remove = label_changes(earned, present, row.label_choices, events, await github.app.login())
    github = replace(github, urgent=False)
    if add:
        existing = {name.casefold() for name in await github.labels()}
        for name in add:
            if name.casefold() not in existing and (rule := catalogue.rules.get(name)):
                label = {"name": name, "color": rule.color, "description": rule.description}
                with ignoring(HTTPStatus.UNPROCESSABLE_ENTITY):  # Someone else has just created it.
                    await github.write("post", "/labels", label)
        await github.write("post", f"/issues/{pull.number}/labels", {"labels": add})
    for name in remove:
        with ignoring(HTTPStatus.NOT_FOUND):
            await github.write("delete", f"/issues/{pull.number}/labels/{quote(name, safe='')}")
