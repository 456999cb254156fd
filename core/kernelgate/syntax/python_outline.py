"""The functions, classes and parameter values that a Python file defines."""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from kernelgate.syntax.python import Definition, Function, dotted, first_line, last_line, parse_python

ANY_LABEL = "*"
DOCSTRING = "__doc__"


class Value(NamedTuple):
    """Something that may be a test's parameter, such as an item of a list."""

    code: str
    label: str
    """What pytest calls it in an id, or `ANY_LABEL` if only running tells."""


@dataclass
class Values:
    """The values that some code writes out, and the names from which it takes more."""

    written: Counter[Value] = field(default_factory=Counter)
    names: set[str] = field(default_factory=set)


class DefinedFunction(NamedTuple):
    lines: tuple[int, int]
    body: int
    """A hash of its statements."""
    parameters: Values


@dataclass
class Outline:
    """Functions and classes go by names such as `TestSum::test_empty`, in every arm of every `if`."""

    functions: dict[str, DefinedFunction] = field(default_factory=dict)
    bases: dict[str, list[str]] = field(default_factory=dict)
    """The base classes of each class."""
    methods: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    values: dict[str, Values] = field(default_factory=lambda: defaultdict(Values))
    """What each variable, fixture, function or class decorator supplies, by its bare name."""
    imported: set[str] = field(default_factory=set)
    shadowed: list[tuple[str, int]] = field(default_factory=list)
    """The functions that a later definition replaces, each with the line of that one."""
    used: set[str] = field(default_factory=set)


def read_outline(path: str, content: bytes) -> Outline | None:
    """Outline a file, or return None if it is not valid Python."""
    if (module := parse_python(content)) is None:
        return None
    outline = Outline()
    try:
        _read_block(module.body, "", outline)
    except (ValueError, RecursionError):  # Not all that parses can be written out again.
        return None
    for node in ast.walk(module):
        if isinstance(node, ast.Name | ast.Attribute):
            outline.used.add(node.id if isinstance(node, ast.Name) else node.attr)
    return outline


def _read_block(block: list[ast.stmt], owner: str, outline: Outline) -> None:
    earlier: dict[str, Definition] = {}
    for statement in block:
        match statement:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                if replaced := earlier.get(statement.name):
                    outline.shadowed += ((name, statement.lineno) for name in _functions_in(replaced, owner))
                earlier[statement.name] = statement
                _read_definition(statement, owner, outline)
            case (
                ast.Assign([ast.Name(name), *_], value)
                | ast.AugAssign(ast.Name(name), _, value)
                | ast.AnnAssign(ast.Name(name), _, ast.expr() as value)
                | ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend")) as value)
            ):
                _collect(value, outline.values[name])
            case ast.ImportFrom(names=aliases):
                outline.imported.update(alias.name for alias in aliases)
            case _:
                for inner in _blocks_in(statement):
                    _read_block(inner, owner, outline)


def _blocks_in(statement: ast.stmt) -> Iterator[list[ast.stmt]]:
    for holder in (statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ())):
        yield from (getattr(holder, name, []) for name in ("body", "orelse", "finalbody"))


def _functions_in(definition: Definition, owner: str) -> Iterator[str]:
    if isinstance(definition, Function):
        yield owner + definition.name
        return
    for inner in definition.body:
        if isinstance(inner, Definition):
            yield from _functions_in(inner, f"{owner}{definition.name}::")


def _read_definition(definition: Definition, owner: str, outline: Outline) -> None:
    name, parameters = owner + definition.name, Values()
    for decorator in definition.decorator_list:
        if not any(word in dotted(decorator) for word in ("skip", "xfail")):
            _collect(decorator, parameters)
    if ">>>" in (docstring := ast.get_docstring(definition) or ""):
        lines = definition.lineno, last_line(definition.body[0])
        outline.functions[f"{name}::{DOCSTRING}"] = DefinedFunction(lines, hash(docstring), Values())
    if isinstance(definition, ast.ClassDef):
        outline.bases[name] = [dotted(base).rpartition(".")[2] for base in definition.bases]
        outline.values[definition.name] = parameters
        _read_block(definition.body, f"{name}::", outline)
        return
    parameters.names.update(argument.arg for argument in definition.args.args)  # Its fixtures.
    body = hash(tuple(map(ast.dump, definition.body)))
    outline.functions[name] = DefinedFunction(
        (first_line(definition), last_line(definition)), body, parameters
    )
    outline.methods[owner.removesuffix("::")].add(definition.name)
    # A test that was indented by mistake is still defined.
    nested = [s for s in definition.body if isinstance(s, Function) and s.name.startswith("test")]
    _read_block([*nested], f"{name}::", outline)
    if any(dotted(decorator).endswith("fixture") for decorator in definition.decorator_list):
        outline.values[definition.name] = parameters
    elif not definition.name.startswith("test") and not owner:
        for statement in definition.body:
            _collect(statement, outline.values[definition.name])


def _collect(node: ast.AST, values: Values, *, labelled: bool = True) -> None:
    """Add the values that a node supplies. Conditions supply none: they only choose among values."""
    items: Iterable[ast.expr] = ()
    match node:
        case ast.Name(name) | ast.Attribute(attr=name):
            values.names.add(name)
        case ast.List() | ast.Tuple() | ast.Set():
            items = node.elts
        case ast.Dict():
            items, labelled = filter(None, node.keys), False
        case ast.Yield(ast.expr() as item):
            items = [item]
        case ast.Call(ast.Name("range") | ast.Attribute(attr="append" | "arange")):
            items, labelled = node.args, False
        case ast.Call():
            labelled = labelled and not any(word.arg == "ids" for word in node.keywords)
    for item in items:
        values.written[Value(ast.unparse(item), _label(item) if labelled else ANY_LABEL)] += 1
    for part, content in ast.iter_fields(node):
        if part not in ("test", "ifs"):
            for child in content if isinstance(content, list) else [content]:
                if isinstance(child, ast.AST):
                    _collect(child, values, labelled=labelled)


def _label(item: ast.expr) -> str:
    match item:
        case ast.Constant(str() | int() | float() | None as value) if str(value).isprintable():
            return str(value) if str(value).isascii() else ANY_LABEL
        case ast.Attribute(ast.Name("np" | "numpy" | "cupy" | "cp"), name) if name[-1].isdigit():
            return name
    return ANY_LABEL
