"""Patterns on paths and on test ids."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache


def path_matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """Return a test of whether a path from the repository root matches these .gitignore lines."""
    lines = list(patterns)
    if not lines:
        return lambda path: False
    from pathspec import GitIgnoreSpec  # Slow to import, and most suites have no patterns.

    return GitIgnoreSpec.from_lines(lines).match_file


def id_matches(test_id: str, globs: Iterable[str]) -> bool:
    """Return whether a glob, with `*` and `?`, matches the id or its folder, file or function."""
    return any(_compile(glob).match(test_id) for glob in globs)


@lru_cache(maxsize=4096)
def _compile(glob: str) -> re.Pattern[str]:
    first, *rest = (re.escape(part).replace(r"\?", ".") for part in glob.rstrip("/").split("*"))
    # The earliest place for each middle part is always the best, so atomic groups lose no match.
    middle = "".join(f"(?>.*?{part})" for part in rest[:-1])
    last = f".*{rest[-1]}" if rest else ""
    return re.compile(rf"{first}{middle}{last}(?:\Z|::|\[|/)", re.DOTALL)
