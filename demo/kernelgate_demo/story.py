"""The demo's scenes. Everything shown is read back from the local GitHub."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from kernelgate.config import CONFIG_PATH
from kernelgate.errors import KernelgateError
from kernelgate_demo.stage import Stage

T = TypeVar("T")

BLOCKER_TITLE = "Give the test machine a driver with SVM"

_BLOCKER = 1
_SAMPLE = Path(__file__).parent / "sample"
_PATIENCE_SECONDS = 300
_POLL_SECONDS = 0.4  # The local GitHub holds people to GitHub's rate limits too.
_CONFIG = """\
suites:
  kernels:
    type: pytest
    root: kernels
    include_dirs: [kernels/include]
    devices: [cpu]
disabled:
  open_pull_requests: true
"""


@dataclass(frozen=True)
class PullView:
    """A pull request at the end of one scene."""

    scene: str
    number: int
    title: str
    labels: list[str]
    check: str
    """The conclusion, or the status while there is none."""
    comment: str


@dataclass(frozen=True)
class IssueView:
    scene: str
    number: int
    title: str
    body: str
    comments: list[str]


def sample_files() -> dict[str, str]:
    sources = (path for path in _SAMPLE.resolve().rglob("*") if path.suffix in (".py", ".cl", ".h"))
    files = {f"kernels/{path.relative_to(_SAMPLE.resolve())}": path.read_text() for path in sources}
    return files | {CONFIG_PATH: _CONFIG}


def _edit(path: str, old: str, new: str) -> dict[str, str]:
    before, found, after = sample_files()[path].partition(old)
    assert found, f"{path} no longer holds {old}"
    return {path: before + new + after}


def story_files() -> dict[str, str]:
    """Return the sample with one test disabled until the first issue closes, and no scheduled probes."""
    marker = f'@pytest.mark.disabled(until="#{_BLOCKER}", reason="The test machine has no SVM yet")\n'
    disabled = _edit("kernels/test_fill.py", "def test_fill_svm", f"{marker}def test_fill_svm")
    return sample_files() | disabled | {CONFIG_PATH: f"{_CONFIG}  probe_budget_minutes: 0\n"}


def _bounds_check(past_the_end: str) -> dict[str, str]:
    return _edit("kernels/fill.cl", "if (i < count)\n    ", f"if ({past_the_end})\n        return;\n")


async def open_broken_pull(stage: Stage) -> int:
    await stage.maintainer.push("bounds", _bounds_check("i > count"), "Return early in fill_1d")
    return await stage.maintainer.open_pull("bounds", "Return early in fill_1d")


async def open_outsiders_pull(stage: Stage) -> int:
    await stage.outsider.fork()
    await stage.outsider.push("more-sizes", _edit("kernels/test_saturate.py", "[0, 1.9,", "[0, 0.5, 1.9,"))
    return await stage.outsider.open_pull("more-sizes", "[tests] Saturate a value below one")


class Story:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._maintainer = stage.maintainer

    async def open_examples(self) -> None:
        """Open two pull requests. Wait for the tracking issue first, so that their numbers never vary."""
        await self._until("the tracking issue", lambda: self._by_bot(pulls=False))
        await open_broken_pull(self._stage)
        await open_outsiders_pull(self._stage)

    async def scenes(self, *, sandboxed: bool) -> AsyncIterator[PullView | IssueView]:
        maintainer, branch = self._maintainer, self._stage.repo.default_branch
        await self._until(f"the first run of {branch}", lambda: self._is_tested(branch))
        number = await open_broken_pull(self._stage)
        scene = "A pull request breaks one of a file's three kernels. Only the tests that launch it run."
        yield await self._pull(number, scene)

        await maintainer.push("bounds", _bounds_check("i >= count"))
        yield await self._pull(number, "The fix is pushed. The same comment is edited.")

        await maintainer.comment(number, "/retest device=gpu")
        yield await self._pull(number, "A maintainer comments `/retest device=gpu`.", showing="`gpu`")

        number = await open_outsiders_pull(self._stage)
        yield await self._pull(number, "An outsider opens a pull request. Nothing of it runs yet.")

        await maintainer.comment(number, f"/ok-to-test {await maintainer.head_sha(number)}")
        scene = "A maintainer approves that commit"
        scene += ", and it runs in the sandbox." if sandboxed else ", but bubblewrap is missing here."
        yield await self._pull(number, scene, showing="approved by")

        await maintainer.close(_BLOCKER)
        await self._until("a comment on the closed issue", lambda: maintainer.comments(_BLOCKER))
        yield await self._issue(_BLOCKER, "An issue closes that a disabled test was waiting for.")

        (offered, *_) = await self._until("a re-enabling pull request", lambda: self._by_bot(pulls=True))
        yield await self._pull(offered, "The test passed its probe, so the bot offers to re-enable it.")

        (tracking,) = await self._until("the tracking issue", lambda: self._by_bot(pulls=False))
        yield await self._issue(tracking, "One issue tracks every disabled test.")

        async for view in self._bad_merge(known=tracking):
            yield view

    async def _bad_merge(self, known: int) -> AsyncIterator[PullView | IssueView]:
        """Merge a change that breaks a test, with other commits around it."""
        maintainer, branch = self._maintainer, self._stage.repo.default_branch
        await maintainer.push("faster", _edit("kernels/saturate.cl", "convert_int_sat", "convert_short_sat"))
        number = await maintainer.open_pull("faster", "Convert through a short")
        await self._pull(number, "")
        await maintainer.push(branch, {"README.md": "Kernels\n"}, "Add a README")
        await maintainer.merge(number)
        await maintainer.push(branch, {"README.md": "Kernels and their tests\n"}, "Describe the tests")

        async def traced() -> str | None:
            comments = [each.body for each in await maintainer.comments(number) if each.app_id]
            return comments[1] if comments[1:] else None

        comment = await self._until(f"the bisection of {branch}", traced)
        (issue,) = set(await self._by_bot(pulls=False)) - {known}
        yield await self._issue(issue, f"A failing pull request is merged. The bot bisects {branch}.")
        told = await self._pull(number, "The pull request at fault is told, once.")
        yield replace(told, comment=comment)

    async def _is_tested(self, branch: str) -> bool:
        check = await self._maintainer.check(branch)
        return bool(check and check.conclusion)

    async def _by_bot(self, *, pulls: bool) -> list[int]:
        issues = await self._maintainer.issues(pulls=pulls)
        return [each.number for each in issues if each.author.endswith("[bot]")]

    async def _pull(self, number: int, scene: str, showing: str = "") -> PullView:
        """Return a pull request once its comment and check agree on the head, and no job is running."""
        person = self._maintainer
        pull = await person.request("GET", f"/pulls/{number}")
        head = pull["head"]["sha"]

        async def at_rest() -> PullView | None:
            check = await person.check(head)
            if check is None or check.title == "Testing":
                return None
            comment = next((each.body for each in await person.comments(number) if each.app_id), "")
            if not (check.title in comment.partition("\n")[0] and head[:7] in comment and showing in comment):
                return None
            await asyncio.sleep(_POLL_SECONDS)  # The labels may be written just after.
            labels = await person.labels(number)
            return PullView(scene, number, pull["title"], labels, check.conclusion or check.status, comment)

        return await self._until(f"the results on #{number}", at_rest)

    async def _issue(self, number: int, scene: str) -> IssueView:
        issue = await self._maintainer.request("GET", f"/issues/{number}")
        comments = [each.body for each in await self._maintainer.comments(number)]
        return IssueView(scene, number, issue["title"], issue["body"] or "", comments)

    async def _until(self, what: str, look: Callable[[], Awaitable[T | None]]) -> T:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not (found := await look()):
            if self._stage.runner.done():
                self._stage.runner.result()
            if time.monotonic() > deadline:
                raise KernelgateError(f"gave up waiting for {what}; `kernelgate doctor` checks this machine")
            await asyncio.sleep(_POLL_SECONDS)
        return found
