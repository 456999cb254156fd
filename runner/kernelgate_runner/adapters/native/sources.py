"""The sources that an instrumented build compiled, and which of their functions a record can vouch for."""

import posixpath
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from kernelgate.model.recording import Unit, UnitKind
from kernelgate.syntax import suffixes
from kernelgate.syntax.cpp_functions import CAPITALS, WORD, Function, Outline
from kernelgate.syntax.includes import read_includes
from kernelgate_runner.adapters.native.state import State

_COMPILE_TIME = re.compile(r"(?i)constexpr|consteval")
_UNHOOKED = re.compile(r"__attribute__|\[\[")
_UNSEEN_CALLS = re.compile(r"no_instrument_function")
_IF_OPTIMISED = re.compile(r"__OPTIMIZE\w*|__NO_INLINE__|__FAST_MATH__|__builtin_constant_p")
_INLINED = re.compile(r"always_inline|__forceinline|_(?:FORCE|ALWAYS|STRONG)_?INLINE")
_RENUMBERED = re.compile(r"^[ \t]*#[ \t]*(?:line\b|\d)", re.MULTILINE)
_INCLUDE = re.compile(r"^[ \t]*#[ \t]*(?:include|import|embed).*", re.MULTILINE)
_ELSEWHERE = re.compile(
    r"RTLD_DEEPBIND|dlmopen|\bomp\s+(?:(?:begin\s+)?declare\s+)?target\b|\bpragma\s+acc\b"
)


class Sources:
    def __init__(self, contents: Mapping[str, bytes]) -> None:
        """Take every file of the checkout that was compiled with instrumentation, generated ones too."""
        self._outlines = {path: Outline(content) for path, content in contents.items()}
        self._by_name = defaultdict(list)
        for path in contents:
            self._by_name[posixpath.basename(path)].append(path)
        self._last_lines = {
            path: [outline.source.line_at(function.end - 1) for function in outline.functions]
            for path, outline in self._outlines.items()
        }

    def __contains__(self, path: str) -> bool:
        return path in self._outlines

    def obstacle(self) -> str | None:
        """Say why the instrumented build may not show the functions that the plain one executes."""
        for path, outline in self._outlines.items():
            if found := _ELSEWHERE.search(outline.text):
                return f"{path} uses `{found[0]}`, and so may run code where it cannot be watched"
            if found := _IF_OPTIMISED.search(outline.text):
                return f"{path} uses `{found[0]}`, and so may run other code when it is optimised"
        return None

    def state(self) -> State:
        return State(self._outlines, self.inclusions()[1])

    def functions_at(self, path: str, line: int) -> Iterator[Unit]:
        outline = self._outlines[path]
        for function in outline.functions[bisect_left(self._last_lines[path], line) :]:
            if outline.source.line_at(function.start) > line:
                return
            yield Unit(UnitKind.FUNCTION, path, function.name)

    def watched_functions(self, executed: Collection[Unit]) -> Iterator[Unit]:
        """Yield the functions that matter only to the tests which were seen to enter them."""
        macros: dict[str, set[str]] = defaultdict(set)
        for outline in self._outlines.values():
            for name, text in outline.macros:
                macros[name] |= set(WORD.findall(text))
        some_calls_unseen = any(_UNSEEN_CALLS.search(outline.text) for outline in self._outlines.values())
        inlined = self._always_inlined(macros)
        for path, outline in self._outlines.items():
            for function in () if _RENUMBERED.search(outline.text) else outline.functions:
                if function.identifier in inlined:
                    continue
                unit, words = Unit(UnitKind.FUNCTION, path, function.name), set(WORD.findall(function.head))
                # That nothing entered it is evidence only if it is surely a function, and has the hook.
                is_plain = not (some_calls_unseen or _UNHOOKED.search(function.head)) and not any(
                    word in macros or CAPITALS.fullmatch(word) for word in words
                )
                if (is_plain or unit in executed) and not _shapes_callers(function, _expanded(words, macros)):
                    yield unit

    def _always_inlined(self, macros: Mapping[str, set[str]]) -> set[str]:
        """Return the names in declarations that force inlining, which puts the hook in the caller."""
        forcing = {name for name in macros if any(map(_INLINED.search, _expanded({name}, macros)))}
        found = set()
        for outline in self._outlines.values():
            start = 0
            for stop in re.finditer(r"[;{}]", outline.text):
                words, start = outline.words(start, stop.start()), stop.end()
                if words & forcing or any(map(_INLINED.search, words)):
                    found |= words
        return found

    def inclusions(self) -> tuple[set[str], dict[str, set[Unit]], set[str]]:
        """Say where files are included.

        Return those that hold whole declarations, those that are part of functions, with the functions, and
        those that are part of some other declaration, such as a constant.
        """
        places = {path: list(self._includes(path)) for path in self._outlines}
        named = {target for includes in places.values() for target, _ in includes}
        whole: set[str] = set()
        parts: dict[str, set[Unit]] = defaultdict(set)
        units = {path for path in places if path.endswith(suffixes.CPP_SOURCES)}
        embedded = places.keys() - named - units  # A macro or an option names them, so they may be anywhere.
        waiting: list[tuple[str, Unit | bool]] = [(path, True) for path in units | embedded]
        seen = set(waiting)
        while waiting:
            path, place = waiting.pop()
            if isinstance(place, Unit):
                parts[path].add(place)
            else:
                (whole if place else embedded).add(path)
            new = {(target, inner if place is True else place) for target, inner in places[path]} - seen
            seen |= new
            waiting += new
        return whole, dict(parts), embedded

    def _includes(self, path: str) -> Iterator[tuple[str, Unit | bool]]:
        """Yield each included file with the function around it, or else whether it stands alone."""
        outline = self._outlines[path]
        for directive in _INCLUDE.finditer(outline.text):
            at, place = directive.start(), None
            for function in outline.functions:
                if function.body < at < function.end:
                    place = Unit(UnitKind.FUNCTION, path, function.name)
            between = any(start <= at < end for start, end in outline.gaps)
            for name, nearest in read_includes(directive[0].encode()).includes:
                beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
                namesakes = self._by_name.get(posixpath.basename(name), ())
                for target in [beside] if nearest and beside in self else namesakes:
                    yield target, place or between


def _expanded(words: set[str], macros: Mapping[str, set[str]]) -> set[str]:
    words, waiting = set(words), list(words)
    while waiting:
        new = macros.get(waiting.pop(), set()) - words
        words |= new
        waiting += new
    return words


def _shapes_callers(function: Function, words: Collection[str]) -> bool:
    """Return whether its body may decide a constant or a type, for code that never enters it."""
    _, arrow, result = function.head.rpartition("->")
    deduced = "auto" in words and (not arrow or "auto" in WORD.findall(result))
    return deduced or any(map(_COMPILE_TIME.search, words))
