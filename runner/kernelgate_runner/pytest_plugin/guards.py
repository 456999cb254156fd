"""Whether a call such as `pytest.skip()` only stands in a test's way, so that the test can go on past it.

The same call can also be a verdict, after a wrong result, or one branch with the work in the other. Going
on past those would pass a test that checked nothing. It may need only Python 3.9.
"""

from __future__ import annotations

import ast
import linecache
import re
from collections.abc import Sequence
from types import FrameType

_SKIPS = re.compile(r"skip|xfail|require", re.IGNORECASE)


def is_guard(frame: FrameType, *, opening: bool) -> bool:
    """Return whether the frame is at a statement that does nothing but skip, perhaps under a condition.

    An `opening` one must also come before all of its function's work, and have some after it.
    """
    body = _body(frame)
    for index, statement in enumerate(body):
        if _holds(statement, frame.f_lineno):
            before, after = body[:index], body[index + 1 :]
            is_first = all(_is_inert(each) or _only_skips(each, 0) for each in before)
            return _only_skips(statement, frame.f_lineno) and (not opening or (is_first and _has_work(after)))
    return False


def _body(frame: FrameType) -> list[ast.stmt]:
    """Return the statements of the frame's function or module, or none if its source cannot be read."""
    code = frame.f_code
    try:
        module = ast.parse("".join(linecache.getlines(code.co_filename)))
    except (SyntaxError, ValueError):
        return []
    if code.co_name == "<module>":
        return module.body
    functions = (n for n in ast.walk(module) if isinstance(n, (ast.FunctionDef, ast.AsyncFunctionDef)))
    around = [each.body for each in functions if each.name == code.co_name and _holds(each, frame.f_lineno)]
    return around[-1] if around else []


def _holds(statement: ast.stmt, line: int) -> bool:
    return statement.lineno <= line <= (statement.end_lineno or 0)


def _only_skips(statement: ast.stmt, line: int) -> bool:
    """Return whether all its branches are calls that skip. The one at `line` is known to."""
    if isinstance(statement, (ast.If, ast.For)):
        return all(_is_inert(s) or _only_skips(s, line) for s in (*statement.body, *statement.orelse))
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        return _holds(statement, line) or bool(_SKIPS.search(ast.unparse(statement.value.func)))
    return False


def _is_inert(statement: ast.stmt) -> bool:
    is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_docstring or isinstance(statement, (ast.Import, ast.ImportFrom, ast.Pass))


def _has_work(statements: Sequence[ast.stmt]) -> bool:
    first = next((each for each in statements if not (_is_inert(each) or _only_skips(each, 0))), None)
    return first is not None and not (isinstance(first, ast.Return) and first.value is None)
