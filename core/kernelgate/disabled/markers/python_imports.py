"""Find the marks that a Python file imports from another file of its repository."""

import ast
import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from kernelgate.disabled.markers.python_code import ScannedModule
from kernelgate.disabled.markers.python_marks import Mark, Marks
from kernelgate.disabled.markers.settings import ScannedFile, ScanSettings
from kernelgate.git.trees import Tree
from kernelgate.syntax.source import UnreadableError

Imported = tuple[tuple[str, Mark], ...]
"""Marks by the name that the importing file uses."""

_USES = (r"@(?!pytest\.|unittest\.)", r"\(\*", r"marks ?= ?\[?", r"pytestmark = \[?")
_USED = [re.compile(rf"{use}(\w+(?:\.\w+)?)") for use in _USES]
_FROM = re.compile(r"from ([\w.]+) import (\([^()]*+\)|.*)")
_IMPORT = re.compile(r"\nimport ([\w.]+)(?: as (\w+))?")
_MAY_BE_A_MARK = re.compile(
    r"^(\w++)(?::[^=\n]++| *+)= *+(?:\(|[\w.]*(?:skip|xfail|mark\.disabled))", re.MULTILINE
)


class Import(NamedTuple):
    used_as: str
    module: str
    """As written, with the leading dots of a relative import."""
    name: str


def imports_used(text: str) -> tuple[Import, ...]:
    """Return the imported names that are used as a decorator, as a mark or as unpacked arguments."""
    used = {name for pattern in _USED for name in pattern.findall(text)}
    if not used:
        return ()
    origins = {alias or module: ("", module) for module, alias in _IMPORT.findall(f"\n{text}")}
    for module, names in _FROM.findall(text):
        for name, alias in re.findall(r"(\w+)(?: as (\w+))?", re.sub("#.*", "", names)):
            origins[alias or name] = module, name
    found = []
    for used_as in sorted(used):
        head, _, attribute = used_as.partition(".")
        if head in origins:
            module, name = origins[head]
            inner = f"{module}.{name}" if module.strip(".") else module + name
            found.append(Import(used_as, inner, attribute) if attribute else Import(used_as, module, name))
    return tuple(found)


def imported_marks(tree: Tree, imports: Mapping[str, tuple[Import, ...]]) -> dict[Imported, list[str]]:
    """Return the files that import marks, grouped by those marks."""
    modules = defaultdict(list)
    for path in tree.files if imports else ():
        if path.endswith(".py"):
            modules[_module_path(path).rpartition("/")[2]].append(path)
    homes = {(path, each): _home(path, each.module, modules) for path in imports for each in imports[path]}
    defined = tree.parse({home for home in homes.values() if home}, _assigned_marks)
    users = defaultdict(list)
    for path, wanted in imports.items():
        marks = ((each.used_as, (defined.get(homes[path, each]) or {}).get(each.name)) for each in wanted)
        if imported := tuple((name, mark) for name, mark in marks if mark):
            users[imported].append(path)
    return users


def _module_path(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__")


def _home(importer: str, module: str, modules: Mapping[str, list[str]]) -> str:
    """Return a module's file. Of several that fit an absolute import, take the nearest."""
    name = module.lstrip(".").replace(".", "/")
    if level := len(module) - len(name):
        name = posixpath.normpath(posixpath.join(importer, *[".."] * level, name))
    fitting = [
        path
        for path in modules.get(name.rpartition("/")[2], ())
        if _module_path(path) == name or (not level and _module_path(path).endswith(f"/{name}"))
    ]
    return max(fitting, key=lambda path: len(posixpath.commonpath([path, importer])), default="")


def _assigned_marks(path: str, content: bytes) -> dict[str, Mark]:
    source = ScannedFile(path, content, ScanSettings())
    if not (names := _MAY_BE_A_MARK.findall(source.text)):
        return {}
    try:
        module = ScannedModule(source, ())
        marks = Marks(module)
        # A mark that is not called yet gets its condition where it is used.
        uncalled = {
            target.id
            for statement in module.body
            if isinstance(statement, ast.Assign) and not isinstance(statement.value, ast.Call | ast.Tuple)
            for target in statement.targets
            if isinstance(target, ast.Name)
        }
        return {name: mark for name in names if name not in uncalled and (mark := marks.named(name))}
    except (UnreadableError, RecursionError):
        return {}
