"""CMake commands with the `if`s around them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from kernelgate.disabled.markers.kinds import judge, own_comment
from kernelgate.disabled.markers.settings import ScanSettings
from kernelgate.model.markers import Edit, Kind, Marker, Scope
from kernelgate.syntax.source import Comment, SourceFile, squeezed

_TOKEN = re.compile(
    r"""\#?\[(=*)\[[\s\S]*?(?:\]\1\]|\Z)|\#.*|"(?:[^"\\]|\\[\s\S])*+"?|[()]|(?:[^\s()#"\\]|\\.)++""",
)
_DEPTH = 50

CMAKE_SUFFIXES = frozenset({"txt", "cmake", "in"})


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


def is_cmake(path: str, _: ScanSettings) -> bool:
    return path.endswith(("CMakeLists.txt", ".cmake", ".cmake.in"))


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


def without_words(source: SourceFile, first: Word, last: Word) -> tuple[Edit, ...]:
    line = source.line_at(first.start)
    lead = source.text[source.offset(line) : first.start]
    start = first.start - (len(lead) - len(lead.rstrip()) if lead.strip() else 0)
    return source.without(start, last.end, Comment(), "#")


def without_command(source: SourceFile, command: Command) -> tuple[Edit, ...]:
    """With the `if` around it, when that holds nothing else."""
    start, end = command.start, command.end
    for holder in reversed(command.around):
        closing = re.match(r"\s*endif\s*\([^()]*\)", source.text[end : end + 400], re.IGNORECASE)
        if holder.name != "if" or not closing or re.sub(r"#.*", "", source.text[holder.end : start]).strip():
            break
        start, end = holder.start, end + closing.end()
    return source.without(
        start, end, own_comment(source.comment_above(source.line_at(start), "#"), source), "#"
    )


def markers_for(
    source: SourceFile,
    command: Command,
    form: str,
    tests: Sequence[Word],
    shared: tuple[Edit, ...] | None,
) -> Iterator[Marker]:
    """One marker for each test that a command names.

    `shared` is the removal when the command does other things too; with None, the command is the marker.
    """
    condition = _condition(source, command)
    first, last = source.line_at(command.start), source.line_at(command.end - 1)
    above = [source.comment_above(first, "#").text, *re.findall(r"\w*WORKAROUND\w*", condition)]
    above += [
        _comment_of(source, holder) for holder in command.around[-2:] if _is_close(source, holder, first)
    ]
    generic = any(holder.name in ("function", "macro") for holder in command.around)
    generic = generic and all("${" in test.text for test in tests)
    # `if(NOT HAVE_X)` asks for a capability.
    nearest = [
        holder for holder in command.around if holder.name == "if" and _is_close(source, holder, first)
    ]
    lacking = any(word.text == "NOT" for holder in nearest for word in holder.words)
    default = Kind.GUARD if lacking or generic else Kind.DISABLED
    heading = ""
    for test in tests:
        line = source.line_at(test.start)
        # A comment among the names heads those that follow it.
        heading = (source.comment_above(line, "#").text if line > first else "") or heading
        trailing = [source.line(number).partition("#")[2] for number in dict.fromkeys((line, first, last))]
        said = "\n".join([heading, *trailing, *above])
        kind, blockers, reason = judge(source, default, said=said, certain=form == "cmake-will-fail")
        if shared is None:
            removal = (
                without_command(source, command) if len(tests) == 1 else without_words(source, test, test)
            )
        else:
            removal = shared if len(tests) == 1 else ()
        yield Marker(
            path=source.path,
            line=first,
            end_line=last,
            test=test.text,
            kind=kind,
            form=form,
            scope=Scope.TEST,
            condition=condition,
            blockers=blockers,
            reason=reason,
            removal=removal,
            reaches=_looped_over(test.text, command),
        )


def _condition(source: SourceFile, command: Command) -> str:
    terms = []
    for holder in command.around:
        if holder.name == "else":
            terms.append(f"NOT ({' '.join(word.text for word in holder.words)})")
        elif holder.name in ("if", "elseif"):
            inside = source.text[holder.start : holder.end - 1].partition("(")[2]
            terms.append(squeezed(re.sub(r"#.*", "", inside)))
    return " AND ".join(f"({term})" if " OR " in term and len(terms) > 1 else term for term in terms)


def _is_close(source: SourceFile, holder: Command, line: int) -> bool:
    """Whether a block opens with the command, so that the block's comment is about it."""
    between = range(source.line_at(holder.end) + 1, line)
    opens = all(re.match(r"\s*(?:#|$|foreach|if)", source.line(number)) for number in between)
    return holder.name not in ("function", "macro") and opens


def _comment_of(source: SourceFile, holder: Command) -> str:
    above = source.comment_above(source.line_at(holder.start), "#")
    return f"{above.text} {source.line(source.line_at(holder.end - 1)).partition('#')[2]}"


def _looped_over(test: str, command: Command) -> tuple[str, ...]:
    for loop in command.around:
        variable = f"${{{loop.words[0].text}}}" if loop.name == "foreach" and loop.words else None
        if variable and variable in test and not {"LISTS", "RANGE"} & {word.text for word in loop.words}:
            return tuple(
                test.replace(variable, w.text) for w in loop.words[1:] if w.text not in ("IN", "ITEMS")
            )
    return ()
