"""The disabled tests of a commit or a change, as Markdown."""

from collections.abc import Sequence

from kernelgate.disabled.ranking import TITLES, Entry, count_tests, ranked
from kernelgate.model.markers import Marker
from kernelgate_bot.publish import markdown
from kernelgate_bot.publish.report import TEMPLATES

_MOST = 200


def render_disabled_list(
    entries: Sequence[Entry], reenabled: Sequence[Marker], notes: Sequence[str], *, of_change: bool
) -> str:
    """Render the entries under their ranks, those whose blocker has cleared first."""
    template = TEMPLATES.get_template("disabled_list.md.jinja")
    values = {
        "total": count_tests(entries),
        "cleared": count_tests(entry for entry in entries if entry.cleared),
        "sections": [(TITLES[rank], count_tests(each, rank), each) for rank, each in ranked(entries).items()],
        "reenabled": reenabled,
        "notes": notes,
        "of_change": of_change,
    }
    return markdown.fitted(lambda most: template.render(values, most=most), _MOST)
