"""A JUnit report in which most tests pass and all print something."""

from pathlib import Path
from xml.sax.saxutils import escape

from benchmarks.inputs.code import Author


def write_report(path: Path, size: int) -> int:
    """Returns how many of the tests fail."""
    author = Author(seed=3)
    failure = f'<failure message="values differ">{escape(author.cpp_body())}</failure>'
    notes = author.random.choices(["", '<skipped message="no half"/>', failure], [93, 5, 2], k=size)
    cases = (
        f'<testcase classname="Suite{index // 50}" name="{author.name()}_{index}" '
        f'time="{author.random.random():.3f}">{note}<system-out>{author.prose(3)}</system-out></testcase>\n'
        for index, note in enumerate(notes)
    )
    path.write_text(
        f'<testsuites><testsuite name="all" tests="{size}">\n{"".join(cases)}</testsuite></testsuites>'
    )
    return notes.count(failure)
