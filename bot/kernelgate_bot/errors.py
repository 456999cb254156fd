"""Temporary errors. Work that meets one is tried again, however often."""


class Outage(Exception):
    """GitHub or the database is not answering."""


class StoreUnavailable(Outage):
    pass


class Later(Outage):
    """A rate limit leaves no room before the time `at`."""

    def __init__(self, at: float) -> None:
        super().__init__("GitHub's rate limit is reached")
        self.at = at


class InstallationGone(Exception):
    """The App was suspended or removed, or no longer sees the repository."""
