"""Render a watched branch's issue, and the comment on a pull request that broke it."""

from kernelgate.engine.branches.bisection import Cause, diagnose
from kernelgate.engine.branches.misses import OnPull
from kernelgate_bot.publish import markdown

_TEMPLATES = markdown.templates("kernelgate_bot.triggers.branches")
_TEMPLATES.globals.update(Cause=Cause, OnPull=OnPull, diagnose=diagnose)


def render(name: str, **values: object) -> str:
    template = _TEMPLATES.get_template(f"{name}.md.jinja")
    return markdown.fitted(lambda most: template.render(values, most=most), 20)
