"""A source file as normalised text, and edits of its bytes made from offsets in that text."""

import re
from bisect import bisect_right
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from kernelgate.model.markers import Edit

_LETTER = re.compile(r"[^\W_]")
_TEST_PATH = re.compile(r"test|conformance|e2e|(?:^|/)(?:specs?|checks?)/", re.IGNORECASE)
_COMMENT_LINES = 20


class UnreadableError(Exception):
    """The file may hold markers and cannot be read; the message says why."""


class Comment(NamedTuple):
    """Prose near a marker, and the whole lines that it takes up."""

    text: str = ""
    lines: tuple[int, ...] = ()

    @classmethod
    def of(cls, rows: Iterable[tuple[int, str]]) -> "Comment":
        """Join the texts of numbered lines, from the top down."""
        ordered = sorted(rows)
        return cls(" ".join(text for _, text in ordered), tuple(number for number, _ in ordered))


def joined(*comments: Comment) -> Comment:
    return Comment(
        "\n".join(comment.text for comment in comments if comment.text),
        tuple(line for comment in comments for line in comment.lines),
    )


def squeezed(text: str) -> str:
    return " ".join(text.split())


def in_order(*edits: Edit) -> tuple[Edit, ...]:
    return tuple(sorted(edits, key=lambda edit: edit.start))


def is_test_path(path: str) -> bool:
    return _TEST_PATH.search(path) is not None


class SourceFile:
    """A file whose `text` has no BOM, only LF endings, and `?` for invalid UTF-8. Lines count from 1."""

    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        self.content = content
        # One `?` for each bad byte keeps columns the same in the text and in the file.
        valid = content.removeprefix(BOM_UTF8).decode(errors="surrogateescape").encode(errors="replace")
        self.text = valid.replace(b"\r\n", b"\n").replace(b"\r", b" ").decode()

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate([len(line) + 1 for line in self.lines], initial=0))

    @cached_property
    def _is_plain(self) -> bool:
        return len(self.text) == len(self.content)

    @cached_property
    def _byte_starts(self) -> list[int]:
        starts = [0, *accumulate(len(line) + 1 for line in self.content.split(b"\n"))]
        starts[0] = len(BOM_UTF8) if self.content.startswith(BOM_UTF8) else 0
        return starts

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    def line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def offset(self, line: int) -> int:
        return min(self._starts[line - 1], len(self.text))

    def edit(self, start: int, end: int, text: str = "") -> Edit:
        """Replace `self.text[start:end]` with text that has no line break."""
        return Edit(self._byte(start), self._byte(end), text)

    def without_lines(self, lines: Iterable[int]) -> tuple[Edit, ...]:
        runs: list[list[int]] = []
        for line in sorted(set(lines)):
            if runs and runs[-1][1] == line:
                runs[-1][1] += 1
            else:
                runs.append([line, line + 1])
        return tuple(self.edit(self.offset(first), self.offset(after)) for first, after in runs)

    def without(self, start: int, end: int, comment: Comment, sign: str) -> tuple[Edit, ...]:
        """Return edits that remove a span, and its lines and comment if no other code shares them."""
        first, last = self.line_at(start), self.line_at(end - 1)
        after = self.text[end : self.offset(last + 1)].strip()
        if self.text[self.offset(first) : start].strip() or (after and not after.startswith(sign)):
            return (self.edit(start, end),)
        return self.without_lines([*comment.lines, *range(first, last + 1), *self.run_on(last, sign).lines])

    def run_on(self, line: int, sign: str) -> Comment:
        """Return the lines that continue a comment at the end of `line`, lined up beneath it."""
        text, following = self.line(line), self.line(line + 1)
        column = len(following) - len(following.lstrip())
        if text[:column].strip() and text.startswith(sign, column):
            return self.comment_below(line, " " * column + sign)
        return Comment()

    def comment_above(self, line: int, sign: str) -> Comment:
        return Comment.of(self._comment_lines(line, -1, sign))

    def comment_below(self, line: int, sign: str) -> Comment:
        return Comment.of(self._comment_lines(line, 1, sign))

    def _comment_lines(self, line: int, step: int, sign: str) -> Iterator[tuple[int, str]]:
        for number in range(line + step, line + step * _COMMENT_LINES, step):
            text = self.line(number).strip()
            if not (text.startswith(sign) or self.line(number).startswith(sign)):
                return
            if step < 0 and self.run_on(number - 1, sign).lines:
                return
            if _LETTER.search(text):
                yield number, text.lstrip(sign).strip()
            elif text.lstrip(sign):
                return
            else:
                yield number, "\n"

    def _byte(self, offset: int) -> int:
        if self._is_plain:
            return offset
        line = self.line_at(offset)
        return self._byte_starts[line - 1] + len(self.text[self._starts[line - 1] : offset].encode())
