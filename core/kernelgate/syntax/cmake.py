"""A reader of CMake: commands, with the blocks around them.

tree-sitter-cmake 0.7 took three times as long on ROCm/hip-tests, for tokens that one pattern finds.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from kernelgate.syntax.source import SourceFile, squeezed

_TOKEN = re.compile(
    r"""\#?\[(=*)\[[\s\S]*?(?:\]\1\]|\Z)|\#.*|"(?:[^"\\]|\\[\s\S])*+"?|[()]|(?:[^\s()#"\\]|\\.)++""",
)
_DEPTH = 50


class Word(NamedTuple):
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Command:
    name: str
    words: list[Word]
    start: int
    end: int
    around: tuple["Command", ...]
    """The `if`, `elseif`, `else`, `foreach` and `function` commands that hold it, outermost first."""


@lru_cache(maxsize=1)
def commands(source: SourceFile) -> list[Command]:
    found = []
    around: list[Command] = []
    for name, words, end in _calls(source):
        keyword = name.text.lower()
        command = Command(keyword, words, name.start, end, tuple(around[-_DEPTH:]))
        found.append(command)
        if around and keyword in ("else", "elseif", "endif", "endforeach", "endfunction", "endmacro"):
            closed = around.pop()
            if keyword == "else":
                command = Command(keyword, closed.words, name.start, end, ())
        if keyword in ("if", "else", "elseif", "foreach", "function", "macro"):
            around.append(command)
    return found


def _calls(source: SourceFile) -> Iterator[tuple[Word, list[Word], int]]:
    name, depth = Word("", 0, 0), 0
    words: list[Word] = []
    for token in _TOKEN.finditer(source.text):
        if token[0] == "(":
            depth += 1
        elif token[0] == ")" and depth:
            depth -= 1
            if not depth:
                yield name, words, token.end()
                words = []
        elif not token[0].startswith("#"):
            word = Word(token[0].strip('"'), *token.span())
            if depth:
                words.append(word)
            else:
                name = word


def condition_of(source: SourceFile, command: Command) -> str:
    """Join the conditions of the `if`s around a command."""
    terms = []
    for holder in command.around:
        if holder.name == "else":
            terms.append(f"NOT ({' '.join(word.text for word in holder.words)})")
        elif holder.name in ("if", "elseif"):
            inside = source.text[holder.start : holder.end - 1].partition("(")[2]
            terms.append(squeezed(re.sub(r"#.*", "", inside)))
    return " AND ".join(f"({term})" if " OR " in term and len(terms) > 1 else term for term in terms)
