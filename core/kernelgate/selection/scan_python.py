"""What a Python file imports and which files it names."""

import ast
import re
from typing import NamedTuple

from kernelgate.frameworks.layout import CYTHON
from kernelgate.selection import kinds
from kernelgate.selection.run_lines import words
from kernelgate.selection.scan_cython import as_python
from kernelgate.syntax.includes import Include, read_includes
from kernelgate.syntax.python import parse_python

_IMPORTERS = {"import_module", "__import__", "importorskip", "run_module", "import_plugin", "resolve_name"}
_PLUGIN_LOADERS = {"entry_points", "iter_entry_points", "load_entry_point", "load_setuptools_entrypoints"}
_LISTERS = {"iterdir", "listdir", "scandir", "walk", "copytree", "iter_modules", "walk_packages"}
_JOINERS = {"join", "joinpath", "Path"}
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%(?:\(\w+\))?\d*[sd]|\[[^][]*\]|\?")
_DOTTED = re.compile(r"[A-Za-z_]\w*(?:\.\w+)+")
_RUNS_MAKE = re.compile(r"make(?: +-.*| +\S+)?")
_RUN_MODULE = re.compile(r"(?<!\S)-m +([\w.]+)")
_IMPORT = re.compile(r"""(?:^|[;"'])[ \t]*+(?:from +(\w[\w.]*+) +)?import +(\w[\w., ]*)""", re.MULTILINE)


class PythonFile(NamedTuple):
    modules: tuple[str, ...]
    """Dotted names, with leading dots when relative. `*` stands for a part that is computed."""
    names: tuple[str, ...]
    """Words in its strings. `*` stands for a part that is computed."""
    includes: tuple[Include, ...] = ()
    """From kernel source in its strings."""
    lists_folders: bool = False
    finds_tests: bool = False
    """It changes which files pytest collects tests from."""
    folders: tuple[str, ...] = ()
    """Those of its names that may be folders: not the plain words of a sentence."""


def modules_run_by(text: str) -> set[str]:
    """Return the modules that a command line, or code given to another interpreter, runs or imports."""
    modules = {f"{name}.__main__" for name in _RUN_MODULE.findall(text)}
    for package, names in _IMPORT.findall(text) if "import" in text else ():
        modules.update(f"{package}.{name}".strip(".") for name in re.findall(r"\w[\w.]*", names))
    return modules


def scan_python(path: str, content: bytes) -> PythonFile | None:
    """Read a file's imports and file names; return None if this Python cannot parse it."""
    if (module := parse_python(as_python(path, content) if path.endswith(CYTHON) else content)) is None:
        return None
    scanner = _Scanner()
    try:
        scanner.visit(module)
    except RecursionError:
        return None
    names = {word for text in scanner.strings for word in words(_PLACEHOLDER.sub("*", text))}
    names |= {text for text in scanner.strings if len(text) < 200 and "\n" not in text}
    names |= {"Makefile" for text in scanner.strings if _RUNS_MAKE.fullmatch(text)}
    source = "\n".join(text for text in scanner.strings if "include" in text)
    modules = scanner.modules | modules_run_by("\n".join(scanner.strings))
    modules |= {name for name in names if _DOTTED.fullmatch(name) and not name.endswith(kinds.CODE)}
    return PythonFile(
        modules=tuple(sorted(modules)),
        names=tuple(sorted(names)),
        includes=read_includes(source.encode(errors="replace")).includes,
        lists_folders=scanner.lists_folders,
        finds_tests=b"pytest_collect_file" in content or b"python_files" in content,
        folders=tuple(sorted(name for name in names if "/" in name or name in scanner.strings)),
    )


def _called(node: ast.Call) -> str:
    return getattr(node.func, "attr", None) or getattr(node.func, "id", "")


def _template(node: ast.AST) -> str:
    """Return the text that an expression builds, with `*` for what is not known."""
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.Constant(value=bytes(data)):
            return data.decode(errors="replace")
        case ast.JoinedStr(values=parts):
            return "".join(map(_template, parts))
        case ast.BinOp(left=left, op=ast.Add() | ast.Div() as operator, right=right):
            return _template(left) + ("/" if isinstance(operator, ast.Div) else "") + _template(right)
        case ast.Call(args=[_, *_] as parts) if _called(node) in _JOINERS:
            return "/".join(map(_template, parts))
    return "*"


class _Scanner(ast.NodeVisitor):
    def __init__(self) -> None:
        self.modules: set[str] = set()
        self.strings: set[str] = set()
        self.lists_folders = False

    def visit_Import(self, node: ast.Import) -> None:
        self.modules.update(alias.name for alias in node.names)

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        package = "." * node.level + (f"{node.module}." if node.module else "")
        self.modules.update(package + alias.name for alias in node.names)

    def visit_Expr(self, node: ast.Expr) -> None:
        if not isinstance(node.value, ast.Constant):  # A docstring opens no file.
            self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign | ast.AnnAssign | ast.AugAssign) -> None:
        target = node.targets[0] if isinstance(node, ast.Assign) else node.target
        if getattr(target, "id", "") == "pytest_plugins" and node.value:
            plugins = getattr(node.value, "elts", [node.value])
            self.modules.update(name for plugin in plugins for name in _template(plugin).split(","))
        self.generic_visit(node)

    visit_AnnAssign = visit_AugAssign = visit_Assign

    def visit_List(self, node: ast.List | ast.Tuple) -> None:
        for flag, value in zip(node.elts, node.elts[1:], strict=False):
            if isinstance(flag, ast.Constant) and flag.value == "-m":
                self.modules.add(f"{_template(value)}.__main__")
        self.generic_visit(node)

    visit_Tuple = visit_List

    def visit_Call(self, node: ast.Call) -> None:
        called = _called(node)
        first = _template(node.args[0]) if node.args else "*"
        if called in _IMPORTERS:
            # A relative name may be from any package, so it is looked for as a file name.
            self.modules.add(f"*{first}" if first.startswith(".") else first)
        if called in _PLUGIN_LOADERS:
            self.modules.add("*")
        matches_all = called in ("glob", "rglob", "iglob") and not first.strip("*/.")
        self.lists_folders |= matches_all or called in _LISTERS
        self._text(node)

    def _text(self, node: ast.AST) -> None:
        self.strings.add(_template(node))
        self._unknown_parts(node)

    def _unknown_parts(self, node: ast.AST) -> None:
        """Visit what `_template` left as `*`: alone, the `.cl` of `f"conv{n}.cl"` would mean every kernel."""
        match node:
            case ast.JoinedStr(values=parts):
                pass
            case ast.BinOp(op=ast.Add() | ast.Div()):
                parts = [node.left, node.right]
            case ast.Call(args=[_, *_] as parts) if _called(node) in _JOINERS:
                self.visit(node.func)
            case _:
                self.generic_visit(node)
                return
        for part in parts:
            if isinstance(part, ast.Constant | ast.JoinedStr | ast.BinOp):
                self._unknown_parts(part)
            else:
                self.visit(part)

    visit_Constant = visit_JoinedStr = visit_BinOp = _text
