"""The dependency graph of a suite, and walks along it in both directions."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping

from kernelgate.frameworks.layout import Role, Use

Trail = dict[Use, Use | None]
"""Each use that a walk came to, with the one that it came from."""


class Graph:
    def __init__(self, expand: Callable[[list[Use]], Mapping[Use, list[Use]]]) -> None:
        self._expand = expand
        self.edges: dict[Use, list[Use]] = {}

    def reach(self, roots: Iterable[Use], follow: Callable[[Use, Use], bool] | None = None) -> Trail:
        """Find all that `roots` use. Files are read a level at a time, so git starts only a few times."""
        trail: Trail = dict.fromkeys(roots)
        level = list(trail)
        while level:
            self.edges.update(self._expand([use for use in level if use not in self.edges]))
            following = []
            for user in level:
                for used in self.edges[user]:
                    if used not in trail and (follow is None or follow(user, used)):
                        trail[used] = user
                        following.append(used)
            level = following
        return trail


class Users:
    """The reversed edges of a graph, for those of its nodes that are in `uses`."""

    def __init__(self, graph: Graph, uses: Iterable[Use]) -> None:
        self._users = defaultdict(list)
        for user in uses:
            for used in graph.edges[user]:
                self._users[used].append(user)

    def of(self, paths: Iterable[str], *, guesses: bool = True) -> Trail:
        """Find all that uses one of `paths`, and those paths themselves."""
        trail: Trail = {Use(path, role): None for path in paths for role in Role if role < Role.NAME}
        pending = deque(trail)
        while pending:
            used = pending.popleft()
            for user in self._users.get(used, ()):
                if user not in trail and (guesses or user.role < Role.MENTIONS):
                    trail[user] = used
                    pending.append(user)
        return trail


def files_in(uses: Iterable[Use]) -> set[str]:
    return {use.path for use in uses if use.is_file}


def steps(trail: Trail, start: Use) -> list[str]:
    """Describe each step from `start` back to where the walk began."""
    words = {Role.ANY_INCLUDE: "(computed #include)", Role.ANYTHING: "(cannot be scanned, so may use)"}
    found: list[str] = []
    use: Use | None = start
    while use:
        word = use.path if use.is_file or use.role in (Role.PATTERN, Role.GUESS) else words.get(use.role)
        if word and word not in found[-1:]:
            found.append(word)
        use = trail[use]
    return found
