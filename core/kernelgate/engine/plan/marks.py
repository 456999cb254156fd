"""Find the markers that a change edits, and the project's own marks that it adds."""

import ast
import re
from collections.abc import Iterator, Sequence

from kernelgate.disabled.markers.scan import scan
from kernelgate.disabled.markers.settings import ScanSettings
from kernelgate.git.trees import Change
from kernelgate.model.markers import Kind, Marker, Scope
from kernelgate.syntax.python import Definition, parse_python

_MAY_SWITCH_OFF = re.compile(
    r"mark\.(?!parametrize|filterwarnings|usefixtures|timeout|asyncio|anyio)|skip|xfail|requir|need|only",
    re.I,
)
_PLAIN_LABEL = re.compile(r"(?:\w+\.)?mark\.(?!\w*(?:skip|xfail|requir|need|only|unless|gpu|cuda))\w+", re.I)


def restated_markers(change: Change, settings: ScanSettings) -> Iterator[Marker]:
    """Yield the disabling markers that get another blocker, or move with their test."""
    before = scan(change.base, settings, [old for old, _ in change.files if old]).markers
    known = {(marker.path, marker.test, marker.blockers) for marker in before}
    for marker in scan(change.head, settings, [new for _, new in change.files if new]).markers:
        if marker.kind is not Kind.GUARD and (marker.path, marker.test, marker.blockers) not in known:
            yield marker


def own_guards(change: Change, added: Sequence[Marker]) -> Iterator[Marker]:
    """Yield new marks such as `@needs_gpu`, unless a scan knows them as one of the `added` markers.

    They are defined elsewhere, so only a run shows their effect. A label such as `slow` has no condition.
    """
    scanned = {(marker.path, marker.line) for marker in added}
    edited = {
        old: new
        for old, new in change.files
        if old in change.base.files and new in change.head.files and new.endswith(".py")
    }
    before, after = change.base.parse(edited, _marks), change.head.parse(edited.values(), _marks)
    for old, new in edited.items():
        if (had := before[old]) is not None:
            for (test, name), line in (after[new] or {}).items():
                if (test, name) not in had and (new, line) not in scanned:
                    scope = Scope.TEST if test else Scope.FILE
                    condition = "" if _PLAIN_LABEL.fullmatch(name) else name
                    yield Marker(
                        new,
                        line,
                        line,
                        test or new,
                        Kind.GUARD,
                        "python-alias",
                        scope,
                        condition,
                        reason=name,
                    )


def _marks(path: str, content: bytes) -> dict[tuple[str, str], int] | None:
    """Return the line of each mark, by its test (empty for the whole file) and its name."""
    if b"test" not in content:
        return {}
    if (module := parse_python(content)) is None:
        return None
    try:
        return {(test, name): line for test, name, line in _walk(module.body, "")}
    except (ValueError, RecursionError):  # Not all that parses can be written out again.
        return None


def _walk(body: list[ast.stmt], owner: str) -> Iterator[tuple[str, str, int]]:
    for statement in body:
        test, marks = owner, []
        if isinstance(statement, Definition):
            test, marks = f"{owner}::{statement.name}".removeprefix("::"), statement.decorator_list
            yield from _walk(statement.body, test)
        match statement:
            case ast.Assign([ast.Name("pytestmark")], value):
                marks = value.elts if isinstance(value, ast.List | ast.Tuple) else [value]
            case ast.Assign(_, ast.Call(ast.Attribute(_, "importorskip") | ast.Name("importorskip")) as call):
                yield test, ast.unparse(call), call.lineno
        for mark in marks:
            if _MAY_SWITCH_OFF.search(name := ast.unparse(mark).partition("(")[0]):
                yield test, name, mark.lineno
