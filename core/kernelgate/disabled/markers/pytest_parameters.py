"""The id of a `pytest.param`, and the listed tests that have it."""

import ast
import re

from kernelgate.disabled.markers.test_ids import covers_by_name
from kernelgate.model.markers import Marker


def covers_parameter(marker: Marker, test_id: str, test_path: str | None) -> bool:
    """Return whether a test has the marker's parameter. Stacked `parametrize` marks join ids with `-`."""
    parameters = test_id.partition("::")[2].partition("[")[2].removesuffix("]")
    pattern = ".+".join(map(re.escape, marker.subject.split("*")))
    found = test_id.endswith("]") and re.search(rf"(?:^|-){pattern}(?:-|$)", parameters)
    return bool(found) and covers_by_name(marker, test_id, test_path)


def parameter_id(call: ast.Call, holder: ast.expr) -> str:
    """Return the id that pytest gives a parameter, with `*` for a part that only running can tell."""
    for word in call.keywords:
        if word.arg == "id":
            return str(word.value.value) if isinstance(word.value, ast.Constant) else "*"
    if isinstance(holder, ast.Call) and any(word.arg == "ids" for word in holder.keywords):
        return "*"
    return "-".join(map(_value_id, call.args)) or "*"


def _value_id(node: ast.expr) -> str:
    match node:
        case ast.Constant(str() | int() | float() | None as value):
            return str(value).encode("unicode_escape").decode()
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
            return f"-{value}"
        case ast.Attribute(ast.Name("np" | "numpy" | "cupy" | "cp"), name) if re.fullmatch(
            r"[a-z]+\d+", name
        ):
            return name
    return "*"
