"""What the tracking issue, the comments on blockers and the re-enabling pull requests share."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

from kernelgate.disabled.blockers.state import BlockerStatus
from kernelgate.model.markers import Marker
from kernelgate_bot.publish import markdown

_ON_GITHUB_COM = re.compile(r"https://github\.com/([\w.-]+/[\w.-]+/(?:issues|pull)/\d+)")


def blocker_link(status: BlockerStatus) -> str:
    """Any other form of link would add an entry to the blocker's timeline."""
    name = markdown.code(status.blocker, 100)
    found = _ON_GITHUB_COM.fullmatch(status.url)
    return f"[{name}](https://redirect.github.com/{found[1]})" if found else name


def fenced_patch(patch: str) -> str:
    """Unlike `markdown.block`, this keeps every character, so that the patch applies."""
    ticks = "`" * max(3, 1 + max(map(len, re.findall("`+", patch)), default=0))
    return f"{ticks}diff\n{patch}{ticks}"


def number_of_tests(markers: Iterable[Marker]) -> int:
    """A test may have several markers."""
    return len({(marker.path, marker.test) for marker in markers})


TEMPLATES = markdown.templates("kernelgate_bot.tracking")
TEMPLATES.filters.update(
    blocker_link=blocker_link,
    fenced_patch=fenced_patch,
    number_of_tests=number_of_tests,
    day=lambda seconds: f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d}",
)
