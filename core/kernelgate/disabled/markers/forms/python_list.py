"""Python collections of tests that are off: ids under a name such as `SKIPS`, and `{xfail("sum")}`."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from kernelgate.disabled.markers.data_nodes import python_node, without_node
from kernelgate.disabled.markers.form import Finder, Form
from kernelgate.disabled.markers.list_comments import commented_items
from kernelgate.disabled.markers.list_entries import Context, entry_marker, list_markers
from kernelgate.disabled.markers.list_matching import LIST_FORM
from kernelgate.disabled.markers.list_names import KEYWORDS, Trust, is_configured, is_list_path, trust_in
from kernelgate.disabled.markers.python_code import ScannedModule, filled_by
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Marker
from kernelgate.syntax.python import Definition, Place, last_line
from kernelgate.syntax.source import is_test_path

_FILLED = re.compile(
    r"\n *+(\w++)(?:\[.*?\])?"
    r"(?:(?:: [^=\n]++| [+|]?)= (?:[\[{(]|(?:frozen)?set\()|\.(?:update|extend|append|add)\()"
)
_MARK_ITEM = re.compile(r"""(?:xfail|skip)(?<![\w.@]xfail)(?<![\w.@]skip)\(\s*["']""")
_IS_A_TOOLS_MARK = re.compile(r"from (?:unittest|pytest) import .*\b(?:skip|xfail)\b|\n(?:skip|xfail) = ")


def _find(source: ScannedFile) -> Iterator[Marker]:
    configured = is_configured(source.path, source.settings)
    names = {name for name in _FILLED.findall(f"\n{source.text}") if configured or trust_in(name)}
    has_marks = _MARK_ITEM.search(source.text) and not _IS_A_TOOLS_MARK.search(source.text)
    if not (names or has_marks):
        return
    module = ScannedModule(source, {*names, *(("xfail(", "skip(") if has_marks else ())})
    for place in module.places():
        name, value = filled_by(place.statement)
        if value and name in names:
            yield from _ids(module, place, name, value, configured)
        if has_marks:
            yield from _marks(module, place, name)


def _context(module: ScannedModule, place: Place) -> Context:
    line = place.statement.lineno
    above = module.source.comment_above(line, "#").text or module.comments(place)[1].text
    return Context(said=(module.trailing(line, line).text, above), conditions=(module.condition(place),))


def _ids(
    module: ScannedModule, place: Place, name: str, value: ast.expr, configured: bool
) -> Iterator[Marker]:
    source, node = module.source, python_node(module, value)
    if any(holder.name.startswith("test") for holder in place.definitions):
        return  # It is the test's own data.
    trust = trust_in(name)
    if (
        configured
        and not place.definitions
        and (trust or not any(map(trust_in, _FILLED.findall(f"\n{source.text}"))))
    ):
        trust = Trust.TESTS
    elif place.definitions or not (is_test_path(source.path) or is_list_path(source.path)):
        trust = min(trust, Trust.OFF)
    context = replace(_context(module, place), trust=trust)
    if node.kind == "text" and isinstance(place.statement, ast.Expr):
        holder = replace(node, kind="list", text="", items=[node])
        for marker in list_markers(source, "list-python", holder, context):
            yield replace(marker, removal=module.without_statement(place))
    else:
        yield from list_markers(source, "list-python", node, context)


def _marks(module: ScannedModule, place: Place, name: str) -> Iterator[Marker]:
    """Yield the items such as `xfail("sum")`, which name a case of the tests that use their collection."""
    statement, source = place.statement, module.source
    parts = statement.decorator_list if isinstance(statement, Definition) else ast.iter_child_nodes(statement)
    expressions = (p for p in parts if isinstance(p, ast.expr) and module.has_keyword(p.lineno, last_line(p)))
    owner = name or "::".join(holder.name for holder in place.definitions)
    for collection in (node for part in expressions for node in ast.walk(part)):
        if not isinstance(collection, ast.List | ast.Tuple | ast.Set) or not any(map(_case, collection.elts)):
            continue
        holder, context = python_node(module, collection), _context(module, place)
        for value, (item, own, header) in zip(collection.elts, commented_items(source, holder), strict=True):
            if isinstance(value, ast.Call) and (case := _case(value)):
                words = [(word.arg, module.code(word.value)) for word in value.keywords]
                said = " ".join(code for word, code in words if word == "reason")
                limits = [f"{word}={code}" for word, code in words if word != "reason"]
                inner = Context(
                    said=(
                        said,
                        own or module.trailing(value.lineno, last_line(value) - 1).text,
                        header.text,
                        *(context.said if name else ()),
                    ),
                    conditions=(*context.conditions, *limits),
                )
                removal = without_node(source, item, holder, header)
                marker = entry_marker(source, "python-mark-item", item, f"{owner}[{case}]", inner, removal)
                yield replace(marker, reaches=(f"{owner}*{case.replace('.', '_')}*",))


def _case(node: ast.expr) -> str:
    match node:
        case ast.Call(ast.Name("xfail" | "skip"), arguments):
            texts = [each.value for each in arguments if isinstance(each, ast.Constant)]
            case = "_".join(text for text in texts if isinstance(text, str) and text)
            return case if re.fullmatch(r"[\w.-]+", case) else ""
    return ""


def _covers_case(marker: Marker, test_id: str, test_path: str | None) -> bool:
    """Return whether a test in the marker's file names its case, as `test_grad_sum_cuda` has `sum`."""
    file, _, name = test_id.partition("::")
    owner, case, _ = marker.reaches[0].split("*")
    function = owner.rpartition("::")[2]
    is_user = function in name or not function.startswith("test")
    return file == marker.path and is_user and f"_{case}_" in re.sub(r"\W", "_", f"_{name}_")


_FORMS = {"list-python": LIST_FORM, "python-mark-item": Form(_covers_case)}
FINDER = Finder(_find, _FORMS, (".py",), KEYWORDS, claims=lambda path, _: ".cfg." not in path)
