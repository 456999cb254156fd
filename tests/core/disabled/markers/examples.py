"""Files to scan. A line that ends in `<-` is a marker's first; the arrow is not scanned."""

import textwrap
from typing import NamedTuple

from kernelgate.disabled.markers.scan import ScanSettings, scan_file

SETTINGS = ScanSettings("acme/gpu", macros=("ACME_BROKEN_ON", "wobbly"), lists=("ci/off",))
URL = "https://github.com/acme/gpu/issues"


class Example(NamedTuple):
    path: str
    text: str
    expected: list[str]
    """For each marker, `kind test [condition] blockers`."""

    @property
    def content(self):
        return dedented(self.text).replace("<-\n", "\n").replace("URL", URL).encode()

    @property
    def lines(self):
        return [n for n, line in enumerate(dedented(self.text).split("\n"), 1) if line.endswith("<-")]


def dedented(text):
    return textwrap.dedent(text).lstrip("\n")


def markers(path, text, settings=SETTINGS):
    return scan_file(path, dedented(text).replace("URL", URL).encode(), settings)


def applied(content, edits):
    for edit in reversed(edits):
        content = content[: edit.start] + edit.text.encode() + content[edit.end :]
    return content
