"""Splitting Python code into the bodies of its functions, and all that runs when it is imported."""

import ast
import warnings
from collections import defaultdict
from collections.abc import Iterator

from kernelgate.syntax.python import Function, dotted, parse_python
from kernelgate.syntax.source import UnreadableError

_PLAIN_DECORATORS = {"property", "setter", "getter", "deleter", "staticmethod", "classmethod", "overload"}
_PLAIN_DECORATORS |= {"abstractmethod", "cache", "lru_cache", "cached_property", "contextmanager", "fixture"}


class SplitModule:
    """Two files that differ only in comments and formatting have equal `bodies` and `rest`."""

    def __init__(self, code: bytes) -> None:
        tree = parse_python(code)
        if tree is None or not _compiles(tree):
            raise UnreadableError("not valid Python")
        called = {id(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
        values = {
            node.id if isinstance(node, ast.Name) else node.attr
            for node in ast.walk(tree)
            if isinstance(node, ast.Name | ast.Attribute) and id(node) not in called
        }
        self.bodies: dict[str, list[str]] = defaultdict(list)
        """By qualified name. A nested function is part of the one around it."""
        self.names: dict[str, set[str]] = defaultdict(set)
        """The variables and attributes that each function names."""
        self.handed_on: set[str] = set()
        """The functions that other code gets hold of, and may compile or call from a native thread."""
        for name, function in list(_functions(tree, "")):
            docstring = function.body[:1] if ast.get_docstring(function, clean=False) is not None else []
            self.bodies[name].append(ast.dump(ast.Module(function.body, [])))
            self.names[name].update(
                node.id if isinstance(node, ast.Name) else node.attr
                for node in ast.walk(function)
                if isinstance(node, ast.Name | ast.Attribute)
            )
            decorators = {dotted(each).rpartition(".")[2] for each in function.decorator_list}
            if decorators - _PLAIN_DECORATORS or (function.name in values and not decorators):
                self.handed_on.add(name)
            # A docstring can be read, and a generator made, without entering the function.
            function.body = [*docstring, ast.Expr(ast.Constant(any(map(_yields, function.body))))]
        self.rest = (code.splitlines()[0].strip() if code.startswith(b"#!") else b"", ast.dump(tree))


def _compiles(tree: ast.Module) -> bool:
    """Return whether the compiler takes it. An error in any function would stop the whole import."""
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(tree, "<change>", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _functions(node: ast.AST, prefix: str) -> Iterator[tuple[str, Function]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, Function):
            yield prefix + child.name, child
        elif not isinstance(child, ast.expr):
            yield from _functions(
                child, f"{prefix}{child.name}." if isinstance(child, ast.ClassDef) else prefix
            )


def _yields(node: ast.AST) -> bool:
    if isinstance(node, Function | ast.Lambda):
        return False
    return isinstance(node, ast.Yield | ast.YieldFrom) or any(map(_yields, ast.iter_child_nodes(node)))
