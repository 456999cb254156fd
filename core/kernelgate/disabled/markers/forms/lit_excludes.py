"""Tests that a lit config takes out through `config.excludes`, directly or by way of a list."""

import ast
import posixpath
import re
from collections.abc import Iterator

from kernelgate.disabled.markers.data_nodes import Node, python_node, without_node
from kernelgate.disabled.markers.form import Finder, Form
from kernelgate.disabled.markers.kinds import classify, is_unexplained, reports_fault
from kernelgate.disabled.markers.list_comments import commented_items
from kernelgate.disabled.markers.python_code import ScannedModule, filled_by
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Edit, Kind, Marker, Scope
from kernelgate.syntax.python import Place

_NO_TEST = re.compile(r"(?i).*\.(?:txt|md|rst|cfg|in|h|hpp|inc|json|git)|lit\..*|__\w+__.*|.*\binputs?\b.*|")
_OVERRIDE = re.compile(r"(?i)exclu|skip|disabl|fail|broken")


def _find(source: ScannedFile) -> Iterator[Marker]:
    module = ScannedModule(source, ("=", "("))
    fills = [(place, *filled_by(place.statement)) for place in module.places()]
    # Each name that reaches `config.excludes`, with the conditions on the way.
    flows: dict[str, tuple[str, ...]] = {"config.excludes": ()}
    for place, name, value in reversed(fills):
        if value is None or name not in flows:
            continue
        conditions = (*flows[name], module.condition(place))
        for node in ast.walk(value):
            if isinstance(node, ast.Name) and (node.id not in flows or not any(conditions)):
                flows[node.id] = conditions
        yield from _markers(module, place, python_node(module, value), [each for each in conditions if each])


def _markers(module: ScannedModule, place: Place, node: Node, conditions: list[str]) -> Iterator[Marker]:
    source, folder = module.source, posixpath.dirname(module.source.path)
    above = module.comments(place)[1].text
    # A switch such as `enable_excluded_tests` only lets someone try the tests, and asks for no capability.
    condition = " and ".join(each for each in conditions if not _OVERRIDE.search(each))
    for name, line, said, removal in _entries(module, place, node):
        is_file = "." in name.lstrip(".")
        # A suite's own config lists helpers and folders that were never tests.
        is_test = (is_file and "local" in posixpath.basename(source.path)) or bool(conditions)
        if _NO_TEST.fullmatch(name) or not (is_test or reports_fault(said or above, source)):
            continue
        kind, blockers, reason = classify(
            source, Kind.GUARD if condition else Kind.DISABLED, said=said or above
        )
        test = posixpath.join(folder, name)
        yield Marker(
            path=source.path,
            line=line,
            end_line=line,
            test=test,
            kind=kind,
            form="lit-exclude",
            scope=Scope.TEST if is_file else Scope.FOLDER,
            condition=condition,
            blockers=blockers,
            reason=reason,
            removal=removal,
            reaches=(test,),
        )


def _entries(
    module: ScannedModule, place: Place, node: Node
) -> Iterator[tuple[str, int, str, tuple[Edit, ...]]]:
    source = module.source
    if node.kind == "text" and isinstance(place.statement, ast.Expr):
        yield (
            node.text,
            source.line_at(node.start),
            module.comments(place)[0].text,
            module.without_statement(place),
        )
    for item, own, header in commented_items(source, node):
        if item.kind == "text":
            yield (
                item.text,
                source.line_at(item.start),
                own or header.text,
                without_node(source, item, node, header),
            )
        else:
            yield from _entries(module, place, item)


def _covers(marker: Marker, test_id: str, test_path: str | None) -> bool:
    """Return whether a test has the excluded name, which lit leaves out of every folder below the config."""
    folder, name = posixpath.split(marker.test)
    path = test_path or test_id
    return posixpath.basename(path) == name and (not folder or path.startswith(f"{folder}/"))


FINDER = Finder(
    _find,
    {"lit-exclude": Form(_covers, presumed_harmless=is_unexplained)},
    (".cfg", ".py", ".in"),
    ("config.excludes",),
    claims=lambda path, _: re.search(r"(?:^|/)lit\.(?:local\.)?cfg", path) is not None,
)
