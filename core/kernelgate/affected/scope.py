"""Which paths belong to a suite."""

from functools import cache

from kernelgate.affected.index import folders_above, is_under
from kernelgate.config.models import Suite
from kernelgate.globs import path_matcher


class Scope:
    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self.root = "" if suite.root == "." else suite.root
        self.is_built = bool(suite.configure or suite.build)
        self.is_config = path_matcher(suite.config)
        self.rules = [(path_matcher(rule.changed), rule.run) for rule in suite.rules]
        self._root_and_above = {self.root, *folders_above(self.root)}
        self._listed = cache(path_matcher(suite.sources))
        self._not_excluded = cache(path_matcher(["**", *suite.sources] if suite.sources else []))

    def in_root(self, path: str) -> bool:
        return is_under(path, self.root) or path == self.root

    def in_or_above_root(self, path: str) -> bool:
        return self.in_root(path) or path.rpartition("/")[0] in self._root_and_above

    def is_source(self, path: str) -> bool:
        """`sources` adds to the root, unless that is the whole repository; `!` takes away from it."""
        if not self.suite.sources:
            return self.in_root(path)
        return self._not_excluded(path) if self.root and self.in_root(path) else self._listed(path)

    def globs_for(self, path: str) -> list[str]:
        return [glob for matches, globs in self.rules if matches(path) for glob in globs]
