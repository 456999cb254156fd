"""Feature expressions, in lit's syntax: `gpu && !level_zero`."""

from collections.abc import Iterable


def satisfies(features: Iterable[str], expression: str) -> bool:
    """Raises ValueError when the expression does not parse."""
    from lit.BooleanExpression import BooleanExpression  # Importing lit pulls in its whole test runner.

    return bool(BooleanExpression.evaluate(expression, set(features)))
