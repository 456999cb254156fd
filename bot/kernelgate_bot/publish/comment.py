"""The one comment on a pull request, edited in place."""

import hashlib
import re
from dataclasses import replace

from kernelgate_bot.github.repository import RepositoryApi

_MARKER = re.compile(r"<!-- kernelgate (\w+) -->\s*\Z")


async def publish_comment(
    github: RepositoryApi, number: int, body: str, *, stage: object | None, wanted: bool
) -> None:
    """While tests run, `stage` stands for the body: only a new stage is worth one of GitHub's few writes.

    A comment that is not `wanted` is not created, but an existing one is kept true.
    """
    digest = hashlib.sha256(repr(body if stage is None else stage).encode()).hexdigest()[:16]
    marked = f"{body}\n\n<!-- kernelgate {digest} -->"
    github = replace(github, urgent=stage is None)
    own = [
        (each.id, found[1])
        for each in await github.own_comments(number)
        if (found := _MARKER.search(each.body))
    ]
    if not own:
        if wanted:
            await github.post_comment(number, marked)
    elif own[0][1] != digest:
        await github.edit_comment(own[0][0], marked)
    for duplicate, _ in own[1:]:
        await github.delete_comment(duplicate)
