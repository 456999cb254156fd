"""Read the docstrings under a config section's keys, which describe them in the JSON schema."""

import ast
import inspect
from itertools import pairwise


def key_docs(section: type) -> dict[str, str]:
    """Return the docstring of each key that the class itself declares."""
    (definition,) = ast.parse(inspect.getsource(section)).body
    assert isinstance(definition, ast.ClassDef)
    docs = {}
    for pair in pairwise(definition.body):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                docs[name] = inspect.cleandoc(text)
    return docs
