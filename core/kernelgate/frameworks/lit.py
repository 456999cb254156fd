"""lit suites. An id is a test file's path. Of the Python configs, only plain statements are read."""

import ast
from collections.abc import Iterator
from functools import cache
from posixpath import basename, dirname, splitext
from typing import NamedTuple

from kernelgate.frameworks.base import Framework, TestName
from kernelgate.frameworks.layout import Layout, Role, SuiteFiles, Use
from kernelgate.syntax.python import parse_python

LOCAL_CONFIG = "lit.local.cfg"
_MAIN_CONFIGS = ("lit.cfg.py", "lit.cfg")
_CONFIG_PREFIXES = ("lit.cfg", "lit.site.cfg", "lit.common.", LOCAL_CONFIG)


class _Edit(NamedTuple):
    """A statement that changes `config.suffixes` or `config.excludes`."""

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
        """Apply an edit. In doubt, keep more suffixes and fewer excludes."""
        if edit.setting == "excludes":
            kept = frozenset() if edit.replaces else self.excludes
            return self._replace(excludes=kept.union(edit.values or ()) if edit.certain else kept)
        old = frozenset() if edit.replaces and edit.certain else self.suffixes
        return self._replace(suffixes=None if old is None or edit.values is None else old | edit.values)


class Lit(Framework):
    ids_hold_paths = True

    def parse_id(self, test_id: str) -> TestName:
        return TestName()

    def layout(self, files: SuiteFiles) -> Layout:
        configs = files.named(name for name in files.file_names if name.startswith(_CONFIG_PREFIXES))
        tests, undecided = _discover(files, configs)
        # A local config below the root reaches only its own folder's tests, each of which links to it.
        general = [
            path
            for path in configs
            if basename(path) != LOCAL_CONFIG or not files.in_root(path) or dirname(path) == files.root
        ]
        # lit starts from the nearest main config, so what an outer suite's config imports does not matter.
        mains = [dirname(p) for p in configs if basename(p) in _MAIN_CONFIGS and p in files.tree.files]
        nearest = max((folder for folder in mains if len(folder) <= len(files.root)), key=len, default="")
        executed = {p for p in general if p.startswith(f"{nearest}/".lstrip("/")) and not p.endswith(".in")}
        return Layout(
            tests=[Use(path, Role.LIT_TEST) for path in sorted(tests + files.with_run_lines(undecided))],
            config=[Use(path, Role.LIT_CONFIG if path in executed else Role.DATA) for path in general],
            tests_by_content=bool(undecided),
            config_reads_patterns=False,
        )


def _discover(files: SuiteFiles, configs: list[str]) -> tuple[list[str], list[str]]:
    """Return the files that the configs make tests, and those in folders whose suffixes are unknown."""
    tree = files.tree
    edits = tree.parse((path for path in configs if path in tree.files), _read_edits)

    @cache
    def discovery(folder: str) -> _Discovery:
        found = discovery(dirname(folder)) if folder else _Discovery()
        if basename(folder) in (*found.excludes, "Output") and folder.startswith(
            f"{files.root}/".lstrip("/")
        ):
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
    for path in files.under_root():
        name, found = basename(path), discovery(dirname(path))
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
    return tests, undecided


def _read_edits(path: str, content: bytes) -> tuple[_Edit, ...] | None:
    module = parse_python(content)
    return tuple(edit for statement in module.body for edit in _edits_in(statement)) if module else None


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
    """Return the strings of a literal, or None if any of them is computed."""
    match node:
        case ast.Call(func=ast.Name(id="set" | "list"), args=[inner]):
            return _strings(inner)
    items = node.elts if isinstance(node, ast.List | ast.Tuple | ast.Set) else [node]
    texts = [item.value for item in items if isinstance(item, ast.Constant) and isinstance(item.value, str)]
    return frozenset(texts) if len(texts) == len(items) else None
