"""lit suites. Their configs are Python, of which only the plain statements are read."""

import ast
from collections.abc import Iterator
from functools import cache
from posixpath import splitext
from typing import NamedTuple

from kernelgate.selection.graph import Role, Use
from kernelgate.selection.index import FileIndex, folder_of, is_under, name_of
from kernelgate.selection.layouts.model import Layout
from kernelgate.selection.scan_c import scan_c
from kernelgate.selection.scan_python import parse_python
from kernelgate.selection.scope import Scope

LOCAL_CONFIG = "lit.local.cfg"
_MAIN_CONFIGS = ("lit.cfg.py", "lit.cfg")


class _Edit(NamedTuple):
    setting: str
    values: frozenset[str] | None
    """None when they are computed."""
    replaces: bool
    certain: bool


class _Discovery(NamedTuple):
    suffixes: frozenset[str] | None = None
    """None when not known: a file with a RUN line is then a test."""
    excludes: frozenset[str] = frozenset()
    excluded: bool = False

    def after(self, edit: _Edit) -> "_Discovery":
        """In doubt there are more suffixes and fewer excludes."""
        if edit.setting == "excludes":
            kept = frozenset() if edit.replaces else self.excludes
            return self._replace(excludes=kept.union(edit.values or ()) if edit.certain else kept)
        old = frozenset() if edit.replaces and edit.certain else self.suffixes
        return self._replace(suffixes=None if old is None or edit.values is None else old | edit.values)


def lit_layout(index: FileIndex, scope: Scope) -> Layout:
    tree = index.tree
    configs = [
        path
        for name, paths in index.by_name.items()
        if name.startswith(("lit.cfg", "lit.site.cfg", "lit.common.", LOCAL_CONFIG))
        for path in paths
        if scope.in_or_above_root(path)
    ]
    edits = tree.parse((path for path in configs if path in tree.files), _read_edits)

    @cache
    def discovery(folder: str) -> _Discovery:
        found = discovery(folder_of(folder)) if folder else _Discovery()
        if name_of(folder) in (*found.excludes, "Output") and folder.startswith(f"{scope.root}/".lstrip("/")):
            found = found._replace(excluded=True)
        for name in (*_MAIN_CONFIGS, LOCAL_CONFIG):
            if (path := f"{folder}/{name}".lstrip("/")) in edits:
                listed = edits[path]
                if name in _MAIN_CONFIGS or listed is None or tree.files[path].is_link:
                    found = _Discovery(excluded=found.excluded)
                for edit in listed or ():
                    found = found.after(edit)
        return found

    tests, undecided = [], []
    for path in index.under(scope.root):
        name, found = name_of(path), discovery(folder_of(path))
        if (
            found.excluded
            or name.startswith((".", "lit."))
            or name in found.excludes
            or path not in tree.files
        ):
            continue
        if found.suffixes is None:
            undecided.append(path)
        elif splitext(name)[1] in found.suffixes:
            tests.append(path)
    tests += [path for path, file in tree.parse(undecided, scan_c).items() if file and file.commands]
    # A local config below the root reaches only its own folder's tests, each of which links to it.
    general = [
        path
        for path in configs
        if name_of(path) != LOCAL_CONFIG or not scope.in_root(path) or folder_of(path) == scope.root
    ]
    # lit starts from the nearest main config, so what an outer suite's config imports does not matter.
    mains = [folder_of(path) for path in configs if name_of(path) in _MAIN_CONFIGS and path in tree.files]
    nearest = max((folder for folder in mains if len(folder) <= len(scope.root)), key=len, default="")
    executed = {path for path in general if is_under(path, nearest) and not path.endswith(".in")}
    return Layout(
        tests=[Use(path, Role.LIT_TEST) for path in sorted(tests)],
        config=[Use(path, Role.LIT_CONFIG if path in executed else Role.DATA) for path in general],
        tests_by_content=bool(undecided),
    )


def _read_edits(path: str, content: bytes) -> tuple[_Edit, ...] | None:
    module = parse_python(content)
    if module is None:
        return None
    return tuple(edit for statement in module.body for edit in _edits_in(statement))


def _edits_in(statement: ast.stmt) -> Iterator[_Edit]:
    for node in ast.walk(statement):
        match node:
            case ast.Assign(targets=[ast.Attribute(attr=setting)], value=value):
                replaces = True
            case ast.AugAssign(target=ast.Attribute(attr=setting), op=ast.Add() | ast.BitOr(), value=value):
                replaces = False
            case ast.Expr(
                ast.Call(func=ast.Attribute(value=ast.Attribute(attr=setting), attr=verb), args=[value])
            ):
                replaces = verb not in ("add", "append", "extend", "update")
                if replaces:
                    value = ast.Name("computed")
            case _:
                continue
        if setting in ("suffixes", "excludes"):
            yield _Edit(setting, _strings(value), replaces, certain=node is statement)


def _strings(node: ast.expr) -> frozenset[str] | None:
    match node:
        case ast.Constant(value=str(text)):
            return frozenset([text])
        case ast.Call(func=ast.Name(id="set" | "list"), args=[inner]):
            return _strings(inner)
        case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
            texts = [
                item.value for item in items if isinstance(item, ast.Constant) and isinstance(item.value, str)
            ]
            return frozenset(texts) if len(texts) == len(items) else None
    return None
