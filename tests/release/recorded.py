"""Reads what release 0.1.0 (commit f881d9f) wrote, and compares today's values with it."""

import json
from pathlib import Path

DATA = Path(__file__).parent / "data"


def recorded(name):
    """Load a file, with the one corrected result: that release's reports hold no evidence for an excuse."""
    text = (DATA / f"{name}.json").read_text()
    return json.loads(text.replace('"blame": "already_failing"', '"blame": "no_baseline"'))


def departures(old, new, at=""):
    """List where `new` lacks or changes something of `old`. Objects may have gained keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        gone = [f"{at}/{key} is gone" for key in old if key not in new]
        return gone + [d for key in old if key in new for d in departures(old[key], new[key], f"{at}/{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [
            d for n, pair in enumerate(zip(old, new, strict=True)) for d in departures(*pair, f"{at}/{n}")
        ]
    return [] if old == new else [f"{at} was {old!r} and is {new!r}"]


def assert_kept(old, new):
    found = departures(old, new)
    assert not found, "\n".join(found)
