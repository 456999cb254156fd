"""What the tracking issue, the comments on blockers and the re-enabling pull requests share."""

import re
from datetime import UTC, datetime

from kernelgate.disabled.blockers.state import BlockerStatus
from kernelgate.disabled.ranking import count_tests, location
from kernelgate_bot.publish import markdown

_ON_GITHUB_COM = re.compile(r"https://github\.com/([\w.-]+/[\w.-]+/(?:issues|pull)/\d+)")


def blocker_link(status: BlockerStatus) -> str:
    """Link to a blocker through redirect.github.com, which adds no entry to its timeline."""
    name = markdown.code(status.blocker, 100)
    found = _ON_GITHUB_COM.fullmatch(status.url)
    return f"[{name}](https://redirect.github.com/{found[1]})" if found else name


def fenced_patch(patch: str) -> str:
    """Fence a patch. Unlike `markdown.block`, keep every character, so that it applies."""
    ticks = markdown.backticks(patch, 3)
    return f"{ticks}diff\n{patch}{ticks}"


TEMPLATES = markdown.templates("kernelgate_bot.tracking")
TEMPLATES.filters.update(
    blocker_link=blocker_link,
    fenced_patch=fenced_patch,
    number_of_tests=count_tests,
    location=location,
    day=lambda seconds: f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d}",
)


def render(name: str, most: int = 50, **values: object) -> str:
    """Render a template, with lists of up to `most` items, shortened until GitHub takes the text."""
    template = TEMPLATES.get_template(f"{name}.md.jinja")
    return markdown.fitted(lambda most: template.render(values, most=most), most)
