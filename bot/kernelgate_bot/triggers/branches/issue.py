"""The one issue of a watched branch: opened when it fails, edited in place, and closed when it passes."""

from http import HTTPStatus
from urllib.parse import quote

from kernelgate.digest import digest
from kernelgate.engine.branches.regressions import dismissed
from kernelgate.model.record import Record
from kernelgate_bot.github.repository import ignoring
from kernelgate_bot.publish import links
from kernelgate_bot.store import branches
from kernelgate_bot.store.branch_rows import BRANCH_ISSUE_TITLE
from kernelgate_bot.triggers.branches.culprits import key_of
from kernelgate_bot.triggers.branches.text import render
from kernelgate_bot.triggers.branches.watch import Watch

_REFUSALS = HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND, HTTPStatus.GONE
"""The repository may be archived, or have its issues turned off."""


class _Issue(Record):
    number: int
    state: str
    body: str | None = None
    repository_url: str


async def note_dismissal(watch: Watch) -> None:
    """Accept that failing tests no longer run, if a person has closed the issue that said so."""
    if (branch := dismissed(watch.row.state)) != watch.row.state:
        with ignoring(*_REFUSALS):
            if (issue := await _find(watch)) and issue.state == "closed":
                await watch.save(state=branch)


async def publish_issue(watch: Watch) -> None:
    """Write the issue if its text has changed. One that a person closed reopens only for a new failure."""
    row = watch.row
    failing = [each for each in row.state.regressions if each.failing]
    if not (failing or row.issue_digest):
        return
    async with watch.services.database.read() as tx:
        found = await branches.culprits_in(tx, row.repository_id, branch=row.name) if failing else []
    by_key, public_url = {each.key: each for each in found}, watch.services.settings.public_url
    body = render(
        "issue",
        row=row,
        watched=True,
        failing=[(each, by_key.get(key_of(row.name, each))) for each in failing],
        url=public_url and f"{public_url}{links.repository_path(watch.github.repo)}/branches",
    )
    news = not all(each.announced for each in failing)
    if news or digest(body) != row.issue_digest:
        with ignoring(*_REFUSALS):
            number = await _write(watch, body, "open" if news else None if failing else "closed")
            announced = (each.model_copy(update={"announced": True}) for each in row.state.regressions)
            await watch.save(
                state=watch.with_regressions(announced),
                issue_number=number,
                issue_digest=digest(body) if failing else "",
            )


async def close_issue(watch: Watch) -> None:
    if watch.row.issue_digest:
        with ignoring(*_REFUSALS):
            await _write(watch, render("issue", row=watch.row, watched=False, failing=[], url=None), "closed")


async def _write(watch: Watch, text: str, state: str | None) -> int | None:
    """Give the issue this text, and this state unless it is None. Return its number, if there is one."""
    github, issue, body = watch.github, await _find(watch), f"{text}\n\n{_signature(watch)}"
    if issue is None:
        if state == "closed":
            return None
        title = (BRANCH_ISSUE_TITLE + watch.row.name)[:250]
        return int((await github.write("post", "/issues", {"title": title, "body": body}))["number"])
    changes = {"body": body} if issue.body != body else {}
    if state not in (None, issue.state):
        changes |= {"state": state, "state_reason": "completed" if state == "closed" else "reopened"}
    if changes:
        await github.write("patch", f"/issues/{issue.number}", changes)
    return issue.number


def _signature(watch: Watch) -> str:
    return f"<!-- kernelgate branch {digest(watch.row.name)} -->"


async def _find(watch: Watch) -> _Issue | None:
    github = watch.github
    if watch.row.issue_number:
        with ignoring(HTTPStatus.NOT_FOUND, HTTPStatus.GONE):  # It was deleted, or moved out of reach.
            issue = _Issue.model_validate(await github.get(f"/issues/{watch.row.issue_number}"))
            if issue.repository_url.endswith(f"/{github.repo.full_name}"):
                return issue
    # One may have been created just before a crash, or before the branch was last watched.
    path = f"/issues?state=all&direction=asc&creator={quote(await github.app.login())}"
    async for issue in github.each(_Issue, path):
        if (issue.body or "").rstrip().endswith(_signature(watch)):
            return issue
    return None
