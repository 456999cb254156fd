"""Which paths belong to a suite."""

from functools import cache

from kernelgate.config.models import Suite
from kernelgate.globs import path_matcher
from kernelgate.selection import kinds
from kernelgate.selection.index import folders_above, is_under


class Scope:
    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self.root = "" if suite.root == "." else suite.root
        self.is_built = bool(suite.configure or suite.build)
        self.is_config = path_matcher(suite.config)
        self.rules = [(path_matcher(rule.changed), rule.run) for rule in suite.rules]
        self._root_and_above = {self.root, *folders_above(self.root)}
        self._listed = cache(path_matcher(suite.sources))
        self._lists_files = any(not pattern.startswith("!") for pattern in suite.sources)
        self._not_excluded = cache(path_matcher(["**", *suite.sources] if suite.sources else []))

    def in_root(self, path: str) -> bool:
        return is_under(path, self.root) or path == self.root

    def in_or_above_root(self, path: str) -> bool:
        return self.in_root(path) or path.rpartition("/")[0] in self._root_and_above

    def is_source(self, path: str) -> bool:
        return self._listed(path) if self._lists_files else self.is_kept_in_root(path)

    def is_own(self, path: str) -> bool:
        return self.in_root(path) or self.is_source(path)

    def is_kept_in_root(self, path: str) -> bool:
        """Return whether a path is under the root and no `!` pattern in `sources` excludes it."""
        return self.in_root(path) and (not self.suite.sources or self._not_excluded(path))

    def is_exempt(self, path: str) -> bool:
        """Return whether a path is prose in a suite that spans the whole repository."""
        return not (self.root or self.suite.sources) and path.endswith(kinds.PROSE)

    def globs_for(self, path: str) -> list[str]:
        return [glob for matches, globs in self.rules if matches(path) for glob in globs]
