"""The settings of a scan, and a file that is read with them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from kernelgate.syntax.source import SourceFile

if TYPE_CHECKING:
    from kernelgate.disabled.markers.python_imports import Imported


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


class ScannedFile(SourceFile):
    def __init__(self, path: str, content: bytes, settings: ScanSettings, imported: "Imported" = ()) -> None:
        super().__init__(path, content)
        self.settings = settings
        self.imported = dict(imported)
