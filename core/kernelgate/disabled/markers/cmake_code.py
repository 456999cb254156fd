"""What the CMake forms share: building and removing a command's markers, and matching test names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import lru_cache

from kernelgate.disabled.markers.form import Form
from kernelgate.disabled.markers.kinds import classify, is_unexplained, own_comment
from kernelgate.disabled.markers.settings import ScannedFile, ScanSettings
from kernelgate.model.markers import Edit, Kind, Marker, Scope
from kernelgate.syntax.cmake import Command, Word, commands, condition_of
from kernelgate.syntax.source import Comment

CMAKE_SUFFIXES = (".txt", ".cmake", ".in")
_REGISTERS = re.compile(r"(?!\w*(?:propert|label|director))\w*(?:add|register)_\w*test\w*")
_PLATFORM = re.compile(
    r"\b(?:WIN32|APPLE|UNIX|LINUX|ANDROID|IOS|MSVC\w*|MINGW|CYGWIN|EMSCRIPTEN|CMAKE_CROSSCOMPILING"
    r"|CMAKE_\w*(?:SYSTEM|COMPILER|SIZEOF)\w+|X86\w*|ARM\d*|AARCH64|RISCV\d*|POWERPC\w*)\b"
)


def is_cmake(path: str, _: ScanSettings) -> bool:
    return path.endswith(("CMakeLists.txt", ".cmake", ".cmake.in"))


def registered_by(command: Command) -> str:
    """Return the test that a command such as `add_test` registers, or an empty string."""
    names = [word.text for word in command.words[:2] if word.text not in ("NAME", "TEST")]
    return names[0] if names and _REGISTERS.fullmatch(command.name) else ""


def without_words(source: ScannedFile, first: Word, last: Word) -> tuple[Edit, ...]:
    line = source.line_at(first.start)
    lead = source.text[source.offset(line) : first.start]
    start = first.start - (len(lead) - len(lead.rstrip()) if lead.strip() else 0)
    return source.without(start, last.end, Comment(), "#")


def without_command(source: ScannedFile, command: Command) -> tuple[Edit, ...]:
    """Return edits that remove a command, and any `if` around it that holds nothing else."""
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
    source: ScannedFile,
    command: Command,
    form: str,
    tests: Sequence[Word],
    shared: tuple[Edit, ...] | None,
    *,
    certain: bool = False,
    said: str = "",
) -> Iterator[Marker]:
    """Yield one marker for each test that a command names.

    `shared` is the removal when the command does other things too; with None, the command is the marker.
    """
    first, last = source.line_at(command.start), source.line_at(command.end - 1)
    above = [source.comment_above(first, "#").text]
    above += re.findall(r"\w*WORKAROUND\w*", condition_of(source, command))
    above += [
        _comment_of(source, holder) for holder in command.around[-2:] if _is_close(source, holder, first)
    ]
    generic = any(holder.name in ("function", "macro") for holder in command.around)
    generic = generic and all("${" in test.text for test in tests)
    # `if(NOT HAVE_X)` asks for a capability.
    nearest = [
        holder for holder in command.around if holder.name == "if" and _is_close(source, holder, first)
    ]
    heading = ""
    for test in tests:
        own = _own_blocks(source, command, test.text)
        asked = [word.text for holder in nearest if holder in own for word in holder.words]
        default = (
            Kind.GUARD if generic or "NOT" in asked or any(map(_PLATFORM.search, asked)) else Kind.DISABLED
        )
        line = source.line_at(test.start)
        # A comment among the names heads those that follow it.
        heading = (source.comment_above(line, "#").text if line > first else "") or heading
        trailing = [source.line(number).partition("#")[2] for number in dict.fromkeys((line, first, last))]
        words = "\n".join([said, heading, *trailing, *above])
        kind, blockers, reason = classify(source, default, said=words, certain=certain)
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
            condition=condition_of(source, replace(command, around=own)),
            blockers=blockers,
            reason=reason,
            removal=removal,
            reaches=_looped_over(test.text, command),
        )


def _own_blocks(source: ScannedFile, command: Command, test: str) -> tuple[Command, ...]:
    """Return the blocks around a marker, less those outside which its test is never registered."""
    registered = _registrations(source).get(test) if command.around else None
    if not registered:
        return command.around
    shared = set.intersection(*({holder.start for holder in each.around} for each in registered))
    return tuple(holder for holder in command.around if holder.start not in shared)


@lru_cache(maxsize=1)
def _registrations(source: ScannedFile) -> dict[str, list[Command]]:
    found: dict[str, list[Command]] = {}
    for command in commands(source):
        if test := registered_by(command):
            found.setdefault(test, []).append(command)
    return found


def _is_close(source: ScannedFile, holder: Command, line: int) -> bool:
    """Return whether a block opens with the command, so that the block's comment is about it."""
    between = range(source.line_at(holder.end) + 1, line)
    opens = all(re.match(r"\s*(?:#|$|foreach|if)", source.line(number)) for number in between)
    return holder.name not in ("function", "macro") and opens


def _comment_of(source: ScannedFile, holder: Command) -> str:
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


def _covers(marker: Marker, test_id: str, test_path: str | None) -> bool:
    return any(_expands_to(test, test_id.partition("::")[0]) for test in marker.tests)


def _expands_to(name: str, listed: str) -> bool:
    """Return whether a name can expand to a listed one. A name made only of variables matches none."""
    fixed = re.split(r"\$\{[^}]*\}", name)
    if len(fixed) == 1:
        return name == listed
    return len("".join(fixed).removeprefix("test").strip("_-/.")) > 1 and fnmatchcase(listed, "*".join(fixed))


def _is_bare(marker: Marker) -> bool:
    return marker.kind is Kind.GUARD and bool(_PLATFORM.search(marker.condition)) and is_unexplained(marker)


CMAKE_FORM = Form(_covers, crosses_suites=True, presumed_harmless=_is_bare)
