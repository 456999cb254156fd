"""What a benchmark reports."""

import shutil
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    work: str
    measured: str
    baseline: str
    target: str
    holds: bool | None
    """None when nothing could be measured."""

    @property
    def row(self) -> str:
        verdict = {True: "yes", False: "**no**", None: "not measured"}[self.holds]
        return f"| {self.work} | {self.measured} | {self.baseline} | {self.target} | {verdict} |"


class Missing(Exception):
    """Names a tool that this machine lacks."""

    def figure(self, work: str) -> Figure:
        return Figure(work, f"needs {self}", "", "", holds=None)


def need(tool: str) -> None:
    if shutil.which(tool) is None:
        raise Missing(tool)
