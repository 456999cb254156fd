"""The one comment on a pull request, edited in place."""

import hashlib
import re
from dataclasses import replace
from http import HTTPStatus

from kernelgate_bot.github.repository import RepositoryApi, ignoring

_MARKER = re.compile(r"<!-- kernelgate \w+ -->\s*\Z")


async def publish_comment(
    github: RepositoryApi, number: int, body: str, *, stage: object | None, wanted: bool
) -> None:
    """Edit the comment to say `body`, or create it if it is `wanted`.

    While tests run, `stage` stands for the body: only a new stage is worth one of GitHub's few writes.
    """
    digest = hashlib.sha256(repr(body if stage is None else stage).encode()).hexdigest()[:16]
    marker = f"<!-- kernelgate {digest} -->"
    github = replace(github, urgent=stage is None)
    own = [each for each in await github.own_comments(number) if _MARKER.search(each.body)]
    outdated = bool(own) and not own[0].body.rstrip().endswith(marker)
    if outdated or (wanted and not own):
        await github.put_comment(number, next(iter(own), None), f"{body}\n\n{marker}")
    for duplicate in own[1:]:
        with ignoring(HTTPStatus.NOT_FOUND):
            await github.write("delete", f"/issues/comments/{duplicate.id}")
