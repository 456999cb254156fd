"""What one pytest or unittest expression says: its form, its condition and its reason."""

import ast
import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from kernelgate.disabled.markers.form import Form
from kernelgate.disabled.markers.python_code import ScannedModule
from kernelgate.model.markers import Edit, Kind, Marker
from kernelgate.syntax.python import Function, Module, dotted, just_before, last_line
from kernelgate.syntax.source import SourceFile, UnreadableError

ALIAS = re.compile(
    r"_*(?:(?:maybe|check|pytest)_)?(?:skip|xfail|expected_?[fF]ail|known_?fail)(?!ped|s\b|_rows)\w*"
)
_SAYS_WHEN = re.compile(r"\.(?:skip|xfail)(?:_(?:if|on|unless|when)_|If[A-Z])\w*$")
_MARKS = {
    "skip": "pytest-mark-skip",
    "skipif": "pytest-mark-skipif",
    "xfail": "pytest-mark-xfail",
    "disabled": "pytest-mark-disabled",
}
_UNITTEST = ("skip", "skipIf", "skipUnless", "expectedFailure")
_CALLS = {
    "skip": "pytest-skip-call",
    "xfail": "pytest-xfail-call",
    "importorskip": "pytest-importorskip",
}


class Mark(NamedTuple):
    form: str
    condition: str = ""
    reason: str = ""
    until: tuple[str, ...] = ()
    expects_failure: bool = False
    """Whether the test is expected to fail, which counts as a disable unless its author says otherwise."""
    fixed_kind: Kind | None = None


class Marks:
    """Reads marks, following the imports, constants and aliases of their module."""

    def __init__(self, module: ScannedModule) -> None:
        self._module = module
        self._imported: dict[str, str] = {}
        self._assigned: dict[str, ast.expr] = {}
        self._functions: dict[str, Function] = {}
        for statement in [*module.body, *(place.statement for place in module.places())]:
            match statement:
                case ast.Import(names):
                    self._imported |= {name.asname: name.name for name in names if name.asname}
                case ast.ImportFrom(origin, names):
                    self._imported |= {name.asname or name.name: f"{origin}.{name.name}" for name in names}
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                    ast.Name(name), _, ast.expr() as value
                ):
                    self._assigned[name] = value
                case ast.FunctionDef(name):
                    self._functions[name] = statement

    def mark(self, node: ast.expr, block: list[ast.stmt] | None = None) -> Mark | None:
        """Read a decorator, or an item of `pytestmark` or `marks=`. `block` may assign its reason."""
        return self._standard_mark(node, block) or self._alias(node, block)

    def call(self, node: ast.expr, block: list[ast.stmt]) -> Mark | None:
        """Read a call or a raised exception that ends a test early."""
        mark = self._standard_call(node, block)
        return mark or (self._alias(node, block) if isinstance(node, ast.Call) else None)

    def passed_on(self, holder: ast.expr) -> Iterator[tuple[ast.expr, ast.expr, Mark]]:
        """Yield marks that are arguments or items, other than `marks=`, as (call or item, node, mark)."""
        match holder:
            case ast.Call(_, arguments, words):
                parts = [*arguments, *(word.value for word in words if word.arg != "marks")]
            case ast.List(parts) | ast.Tuple(parts) | ast.Dict(_, parts):
                pass
            case ast.BinOp(left, _, right):
                parts = [left, right]
            case _:
                return
        for part in parts:
            if mark := self._mark_as_value(part):
                yield holder if isinstance(holder, ast.Call) else part, part, mark
            else:
                yield from self.passed_on(part)

    def _mark_as_value(self, node: ast.expr) -> Mark | None:
        """Read a mark used as a value. An alias must be imported and named like `skip_if_x` to count."""
        if "." not in (name := self._name(node)):
            return None
        is_alias = dotted(node) in self._imported and _SAYS_WHEN.search(name)
        return self._standard_mark(node) or (self._alias(node) if is_alias else None)

    def _name(self, node: ast.expr) -> str:
        head, dot, rest = dotted(node).partition(".")
        return self._imported.get(head, head) + dot + rest

    def _standard_call(self, node: ast.expr, block: list[ast.stmt]) -> Mark | None:
        name = self._name(node)
        if name.endswith(("SkipTest", ".skipTest")):
            return Mark("unittest-skip", reason=self._text(_arguments(node), block))
        if not isinstance(node, ast.Call) or not (form := _CALLS.get(name.rpartition("pytest.")[2])):
            return None
        reason = self._text(_arguments(node), block)
        if form == "pytest-importorskip":
            return Mark(form, reason, fixed_kind=Kind.GUARD)
        return Mark(form, reason=reason, expects_failure="xfail" in form)

    def _standard_mark(self, node: ast.expr, block: list[ast.stmt] | None = None) -> Mark | None:
        owner, _, name = self._name(node).rpartition(".")
        positional = node.args if isinstance(node, ast.Call) else []
        named = {word.arg: word.value for word in node.keywords} if isinstance(node, ast.Call) else {}
        if owner.rpartition(".")[2] == "mark" and name in _MARKS:
            form = _MARKS[name]
        elif owner.rpartition(".")[2] in ("", "unittest", "case") and name in _UNITTEST:
            form = "unittest-expected-failure" if name == "expectedFailure" else "unittest-skip"
        else:
            return None
        reasons = [named["reason"]] if "reason" in named else []
        if name == "disabled":
            on = self._text([named["on"]] if "on" in named else positional[:1])
            until = named.get("until")
            items = (
                until.elts if isinstance(until, ast.List | ast.Tuple | ast.Set) else [until] if until else []
            )
            blockers = tuple(self._text([item]) for item in items)
            return Mark(form, on, self._text(reasons, block), blockers, fixed_kind=Kind.DISABLED)
        if positional and isinstance(positional[0], ast.Starred):
            pair = self.named(dotted(positional[0].value)) or Mark("", dotted(positional[0].value))
            condition = f"not ({pair.condition})" if name == "skipUnless" else pair.condition
            return Mark(form, condition, pair.reason, expects_failure=name == "xfail")
        test = None if name == "skip" else named.get("condition", positional[0] if positional else None)
        reason = self._text(reasons or [argument for argument in positional if argument is not test], block)
        match test:
            case ast.Constant(str(text)):
                # A string is a condition to evaluate, but is often a reason in the wrong place.
                condition, reason = (text, reason) if reason else ("", text)
            case ast.Constant(value):
                if bool(value) == (name == "skipUnless"):
                    return None
                condition = ""
            case _:
                condition = self._module.code(test) if test else ""
                condition = f"not ({condition})" if name == "skipUnless" else condition
        return Mark(form, condition, reason, expects_failure=name in ("xfail", "expectedFailure"))

    def _alias(self, node: ast.expr, block: list[ast.stmt] | None = None) -> Mark | None:
        full_name = dotted(node)
        name = full_name.rpartition(".")[2]
        configured = not {name, full_name}.isdisjoint(self._module.source.settings.macros)
        assigned = self.named(full_name) or (self.named(name) if name in self._assigned else None)
        assigned = assigned if assigned and assigned.form else None
        defined = assigned or self._definition(name)
        if not (configured or assigned or ALIAS.fullmatch(name)):
            return None
        if name in ("skip", "skipif", "xfail") and not (configured or defined):
            return None
        said = self._text(_arguments(node), block)
        mark = defined or Mark("", name, expects_failure="fail" in name.lower())
        return mark._replace(
            form="python-alias",
            condition=mark.condition if assigned else name,
            reason=f"{said}\n{mark.reason}".strip(),
            fixed_kind=Kind.DISABLED if configured else mark.fixed_kind,
        )

    def named(self, name: str) -> Mark | None:
        """Return the mark that a name stands for. A pair of a condition and a reason has no form."""
        match self._assigned.get(name):
            case None:
                return self._module.source.imported.get(name)
            case ast.Tuple([test, reason]) if said := self._text([reason]):
                return Mark("", self._module.code(test), said)
            case value:
                mark = self._standard_mark(value) if not _is_starred(value) else None
                above = self._module.source.comment_above(value.lineno, "#")
                return mark._replace(reason=f"{mark.reason}\n{above.text}") if mark else None

    def _definition(self, name: str) -> Mark | None:
        function = self._functions.get(name)
        for node in ast.walk(function) if function else ():
            if isinstance(node, ast.Call) and (
                mark := self._standard_call(node, []) or self._standard_mark(node)
            ):
                comments = self._module.trailing(self._functions[name].lineno, last_line(node))
                return mark._replace(reason=f"{mark.reason}\n{comments.text}")
        return None

    def _text(self, nodes: list[ast.expr], block: list[ast.stmt] | None = None) -> str:
        return " ".join(filter(None, (self._string(node, block or [], 20) for node in nodes)))

    def _string(self, node: ast.expr, block: list[ast.stmt], depth: int) -> str:
        if not depth:
            return ""
        match node:
            case ast.Constant(str(text)):
                return text.encode(errors="replace").decode()
            case ast.JoinedStr(parts):
                return "".join(self._string(part, block, depth // 4) for part in parts)
            case ast.BinOp(left, _, right):
                return self._string(left, block, depth * 2 // 3) + self._string(right, block, depth // 4)
            case ast.FormattedValue(inner) | ast.Call(ast.Attribute(inner, "format")):
                return self._string(inner, block, depth)
            case ast.Name(name):
                value = _assigned_before(node, block) or self._assigned.get(name)
                return self._string(value, [], depth // 2) if value else ""
        return ""


def _assigned_before(name: ast.Name, block: list[ast.stmt]) -> ast.expr | None:
    for statement in reversed(just_before(block, name.lineno)):
        match statement:
            case ast.Assign([ast.Name(name.id)], value):
                return value
    return None


def _is_starred(node: ast.expr) -> bool:
    """Return whether a call unpacks an argument. Following that from an alias could go in circles."""
    return any(isinstance(each, ast.Starred) for each in _arguments(node))


def _arguments(node: ast.expr) -> list[ast.expr]:
    return [*node.args, *(word.value for word in node.keywords)] if isinstance(node, ast.Call) else []


def _narrow(marker: Marker, content: bytes, condition: str) -> tuple[Edit, ...]:
    """Return the edit that sets `on=` in a `disabled` mark, if its arguments are all keywords."""
    try:
        module = Module(SourceFile(marker.path, content), ("disabled",))
    except UnreadableError:
        return ()
    calls = [
        node
        for statement in module.body
        for node in ast.walk(statement)
        if isinstance(node, ast.Call)
        and marker.line <= node.lineno <= marker.end_line
        and dotted(node).endswith("mark.disabled")
    ]
    if len(calls) != 1 or calls[0].args or not calls[0].keywords:
        return ()
    for keyword in calls[0].keywords:
        if keyword.arg == "on":
            return (module.source.edit(*module.span(keyword.value), json.dumps(condition)),)
    start, _ = module.span(calls[0].keywords[0])
    return (module.source.edit(start, start, f"on={json.dumps(condition)}, "),)


MARK_FORMS = {
    **dict.fromkeys(["unittest-skip", "unittest-expected-failure", "python-alias", *_CALLS.values()], Form()),
    **dict.fromkeys(_MARKS.values(), Form(shown_by_listing=True, may_hide_tests=False)),
    _MARKS["disabled"]: Form(
        narrow=_narrow, hint='until="{url}"', shown_by_listing=True, may_hide_tests=False
    ),
}
