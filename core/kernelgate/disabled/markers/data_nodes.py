"""The strings, lists and mappings of Python, JSON and YAML, as one kind of tree with offsets."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from kernelgate.disabled.markers.python_code import ScannedModule
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Edit
from kernelgate.syntax.source import Comment, SourceFile, UnreadableError, in_order

_DEPTH = 50
_COMMA = re.compile(r"(?:\s|#.*)*+, ?")
_CLOSING = re.compile(r"(?:\s|#.*)*+[\]})]")
_DASH = re.compile(r" *- +")


@dataclass
class Node:
    kind: Literal["text", "list", "map", "code"]
    start: int
    end: int
    text: str = ""
    """A scalar's value. For a list or a map, how an empty one is written."""
    items: list["Node"] = field(default_factory=list)
    key: "Node | None" = None
    """Its key, in a map."""
    bracketed: bool = True
    """False for YAML's lists and maps that are laid out by indentation."""

    @property
    def first(self) -> int:
        return (self.key or self).start

    @property
    def name(self) -> str:
        return self.key.text if self.key else ""


def python_node(module: ScannedModule, value: ast.expr) -> Node:
    """Read an expression. Sums of collections, and calls such as `frozenset([...])`, count as lists."""
    start, end = module.span(value)
    match value:
        case ast.Constant(str() | bool() as constant):
            return Node("text", start, end, str(constant).encode(errors="replace").decode())
        case ast.JoinedStr(parts):
            pieces = (str(part.value) if isinstance(part, ast.Constant) else "*" for part in parts)
            return Node("text", start, end, "".join(pieces).encode(errors="replace").decode())
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            empty = {ast.List: "[]", ast.Tuple: "()", ast.Set: "set()"}[type(value)]
            return Node("list", start, end, empty, [python_node(module, item) for item in items])
        case ast.Dict(keys, values):
            node = Node("map", start, end, "{}", [python_node(module, item) for item in values])
            for key, item in zip(keys, node.items, strict=True):
                item.key = python_node(module, key) if key else None
            return node
        case ast.Call(ast.Name("set" | "frozenset" | "tuple" | "list" | "dict"), [inner]):
            return python_node(module, inner)
        case ast.BinOp(left, ast.Add() | ast.BitOr(), right):
            sides = [python_node(module, side) for side in (left, right)]
            if all(side.kind != "text" for side in sides):
                return Node("list", start, end, "", sides)
    return Node("code", start, end, "" if isinstance(value, ast.Constant) else module.code(value)[:400])


def document_node(source: SourceFile) -> Node:
    """Read YAML or JSON, as a list of its documents. Aliases are not followed."""
    import yaml  # Slow to import.

    # YAML takes these for line ends or refuses them, and JSON may be indented with tabs.
    text = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff]", "?", source.text)
    if source.path.endswith(".json"):
        text = re.sub(r"\\u(?=[dD])", "??", text.replace("\t", " "))
    stack = [Node("list", 0, len(text))]
    try:
        for event in yaml.parse(text, yaml.CSafeLoader):
            start, end = (
                source.offset(min(mark.line, len(source.lines)) + 1) + mark.column if mark else 0
                for mark in (event.start_mark, event.end_mark)
            )
            if isinstance(event, yaml.CollectionEndEvent):
                _close(stack.pop(), end)
            elif isinstance(event, yaml.CollectionStartEvent):
                is_map = isinstance(event, yaml.MappingStartEvent)
                node = Node("map", start, end, "{}") if is_map else Node("list", start, end, "[]")
                node.bracketed = bool(event.flow_style)
                stack[-1].items.append(node)
                stack.append(node)
                if len(stack) > _DEPTH:
                    raise UnreadableError("nested too deeply")
            elif isinstance(event, yaml.ScalarEvent):
                is_null = event.value == "null" and not event.style
                end = start + len(text[start:end].rstrip())
                stack[-1].items.append(Node("text", start, end, "" if is_null else event.value))
            elif isinstance(event, yaml.AliasEvent):
                stack[-1].items.append(Node("code", start, end))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise UnreadableError(f"not valid JSON or YAML at line {mark.line + 1 if mark else 1}") from None
    return stack[0]


def _close(node: Node, end: int) -> None:
    node.end = end if node.bracketed or not node.items else node.items[-1].end
    if node.kind == "map":
        keys, node.items = node.items[::2], node.items[1::2]
        for key, item in zip(keys, node.items, strict=True):
            item.key = key


def without_node(source: ScannedFile, node: Node, holder: Node, comment: Comment) -> tuple[Edit, ...]:
    """Return edits that take an item out of its list or map, and leave that one of the same type."""
    first, last = source.line_at(node.first), source.line_at(max(node.first, node.end - 1))
    lead = source.text[source.offset(first) : node.first]
    # Python's brackets around one item are not part of its span.
    closing = _CLOSING.match(source.text, node.end)
    if not holder.text or (holder.bracketed and closing and closing.end() < holder.end):
        return ()
    if not holder.bracketed:
        if not (_DASH.fullmatch(lead) if holder.kind == "list" else not lead.strip()):
            return ()
        if len(holder.items) > 1:
            return source.without_lines([*comment.lines, *range(first, last + 1)])
        indent = " " * (len(lead) - len(lead.lstrip()) + 2)
        emptied = source.edit(source.offset(first), node.end, indent + holder.text)
        return in_order(*source.without_lines(comment.lines), emptied)
    if len(holder.items) == 1:
        return (source.edit(holder.start, holder.end, holder.text),)
    if comma := _COMMA.match(source.text, node.end):
        edits = source.without(node.first, comma.end(), comment, "#")
        end = holder.items[-1].end
        if holder.text == "()" and not _COMMA.match(source.text, end):
            # One item without a comma is no tuple. The edit lies inside the last item, and so goes with it.
            return (*edits, source.edit(end - 1, end, f"{source.text[end - 1]},"))
        return edits
    edits = source.without(node.first, node.end, comment, "#")
    if source.path.endswith(".json"):  # It allows no comma after the last item.
        before = source.text.index(",", holder.items[-2].end)
        return (source.edit(before, before + 1), *edits)
    return edits


def empty_collections(source: SourceFile, holder: Node, edits: Sequence[Edit]) -> Iterator[Edit]:
    """Yield `[]` or `{}` for each YAML block that the edits leave with no items, which would read as null."""
    ends = []
    for item in holder.items:
        span = source.edit(item.first, item.end)
        cuts = [edit for edit in edits if edit.start <= span.start and span.end <= edit.end]
        if cuts:
            ends += [edit.end for edit in cuts if not edit.text][:1]
        elif item.items:
            yield from empty_collections(source, item, edits)
    if ends and len(ends) == len(holder.items) and not holder.bracketed:
        line = source.line(source.line_at(holder.items[0].first))
        newline = "\r\n" if b"\r\n" in source.content else "\n"
        yield Edit(ends[-1], ends[-1], " " * (len(line) - len(line.lstrip()) + 2) + holder.text + newline)
