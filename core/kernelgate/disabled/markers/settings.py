"""What a repository's config adds to a scan."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ScanSettings:
    repository: str | None = None
    """The `owner/name` that a bare `#12` refers to; with None it stays `#12`."""
    macros: tuple[str, ...] = ()
    """The project's own macros and decorators that disable a test."""
    lists: tuple[str, ...] = ()
    """The project's own skip lists, in gitignore syntax."""
    host: str = "github.com"
    """The GitHub server whose issue URLs can be checked."""
