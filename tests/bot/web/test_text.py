import re
from html import unescape
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernelgate_bot.store.tracking import Count
from kernelgate_bot.web.ansi import coloured, plain
from kernelgate_bot.web.plot import plot
from kernelgate_bot.web.spreadsheet import as_text

PIECES = [
    "\x1b[",
    "\x1b]",
    "\x07",
    "31",
    "38;5",
    "38;2",
    ";",
    ":",
    "m",
    "<b>",
    "&",
    '"',
    "\0",
    "\ud800",
    "999",
]
OUTPUT = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30).map("".join)


@pytest.mark.parametrize(
    ("output", "html"),
    [
        (
            "\x1b[1;31m<\x1b[22m&\x1b[m.",
            '<span class="ansi-bold ansi-red">&lt;</span><span class="ansi-red">&amp;</span>.',
        ),
        ("\x1b[38;5;46mx", '<span class="ansi-green">x</span>'),
        ("\x1b[38;2;1;4;200mx", '<span class="ansi-blue">x</span>'),
        ("\x1b[48;5;31mx\x1b[2K", "x"),
        ("\x1b]8;;javascript:1\x1b\\link\x1b]8;;\x07", "link"),
        ("\x1b]8;;a\x07one\x1b]8;;\x07 \x1b]8;;b\x1b\\two", "one two"),
        ("50%\r\x1b(B\x1b[90mdone", '50%\r<span class="ansi-grey">done</span>'),
        pytest.param(f"\x1b[{'9' * 5000}mx", "x", id="a huge number"),
        pytest.param("\x1b]x" * 100_000, "x" * 100_000, id="unterminated links"),
    ],
)
def test_colours_become_classes_and_other_sequences_go(output, html):
    assert coloured(output) == html


@given(OUTPUT)
def test_any_output_stays_text_in_html_and_in_xml(output):
    bare = re.sub(r'<span class="[a-z -]+">|</span>', "", str(coloured(output)))

    assert "<" not in bare
    assert unescape(bare) == plain(output)
    assert len(ElementTree.fromstring(f"<log>{escape(plain(output))}</log>".encode())) == 0


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        *(
            (each, f"'{each}")
            for each in ("=A1", "+1", "-1", "@SUM(A1)", "\uff1d1", "007", "2026-01-01", "TRUE")
        ),
        (" \t\r\n=A1", "'=A1"),
        ("a; =A1", "a;' =A1"),
        *((each, each) for each in ("", "test_a[x=1]", "#12", "größe")),
    ],
)
def test_a_spreadsheet_gets_text(text, cell):
    assert as_text(text) == cell


def test_the_plot_steps_at_each_change_and_runs_on_to_now():
    counts = [Count(repository_id=1, at=at, disabled=n) for at, n in ((100, 2), (150, 4), (175, 0))]

    assert plot(counts, 200).path == "M0 50.00H50.00V0.00H75.00V100.00H100"
    assert plot(counts[2:], 175).path == "M0 100.00H100"
