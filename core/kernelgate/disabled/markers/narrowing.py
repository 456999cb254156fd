"""Conditions that are feature expressions: where one holds, and how to make it hold in fewer places."""

import re
from collections.abc import Iterable, Sequence

from kernelgate.disabled.markers.forms import form_of
from kernelgate.features import satisfies
from kernelgate.model.markers import Marker

Features = Sequence[str]
"""The features of one device in one variant, in the order in which a condition should prefer them."""

_EVERYWHERE = ("", "*", "true")
_WORD = re.compile(r"[-+=._a-zA-Z0-9]+")


def applies_with(marker: Marker, features: Iterable[str]) -> bool | None:
    """Return whether a marker's condition holds, or None if it is no feature expression."""
    if not form_of(marker).narrow:
        return None
    present = set(features)
    try:
        return any(_holds(term, present) for term in _alternatives(marker.condition))
    except ValueError:
        return None


def is_ruled_out(marker: Marker, features: Iterable[str]) -> bool:
    """Return whether features alone prove that a marker does not hold. A lit config can add features."""
    return form_of(marker).shown_by_listing and applies_with(marker, features) is False


def narrower_condition(
    marker: Marker, passing: Sequence[Features], failing: Sequence[Features]
) -> str | None:
    """Return a condition that holds on no passing device, on every failing one, and nowhere new.

    Alternatives that no passing device meets are kept, since nothing was shown about them. Empty when none is
    left; None when features do not tell the devices apart.
    """
    if not all(applies_with(marker, features) for features in (*passing, *failing)):
        return None
    terms = []
    for term in _alternatives(marker.condition):
        good, bad = ([f for f in devices if _holds(term, f)] for devices in (passing, failing))
        if not good:
            terms.append(term)
            continue
        tests = [_tell_apart(features, good) for features in bad]
        if None in tests:
            return None
        terms += [f"{test}" if term in _EVERYWHERE else f"{term} && {test}" for test in tests]
    return " || ".join(dict.fromkeys(terms))


def _holds(term: str, features: Iterable[str]) -> bool:
    return term in _EVERYWHERE or satisfies(features, term)


def _alternatives(condition: str) -> list[str]:
    """Split a condition at each `,` or `||` outside brackets."""
    terms = [""]
    depth = 0
    for piece in re.split(r"(\{\{.*?\}\}|\|\||[(),])", condition):
        depth += (piece == "(") - (piece == ")")
        if depth == 0 and piece in (",", "||"):
            terms.append("")
        else:
            terms[-1] += piece
    return [term.strip() for term in terms if term.strip()] or [""]


def _tell_apart(failing: Features, passing: Sequence[Features]) -> str | None:
    """Return a conjunction that holds on `failing` and on none of `passing`, if there is one."""
    literals = []
    while passing:
        absent = (f"!{feature}" for features in passing for feature in features if feature not in failing)
        choices = [c for c in (*failing, *absent) if _WORD.fullmatch(c.removeprefix("!"))]
        left = {
            choice: [features for features in passing if satisfies(features, choice)] for choice in choices
        }
        best = min(left, key=lambda choice: len(left[choice]), default=None)
        if best is None or len(left[best]) == len(passing):
            return None
        literals.append(best)
        passing = left[best]
    return " && ".join(literals)
