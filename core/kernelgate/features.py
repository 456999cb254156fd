"""Feature expressions, in lit's syntax: `gpu && !level_zero`."""

import re
from collections.abc import Iterable


def satisfies(features: Iterable[str], expression: str) -> bool:
    """Return whether the features make the expression true. Raise ValueError if it does not parse."""
    from lit.BooleanExpression import BooleanExpression  # Importing lit pulls in its whole test runner.

    try:
        return bool(BooleanExpression.evaluate(" ".join(expression.split()), set(features)))
    except re.error as error:
        raise ValueError(f"bad regular expression: {error}") from None
    except RecursionError:
        raise ValueError("the expression is nested too deeply") from None
