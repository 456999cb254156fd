"""The records that `kernelgate record` keeps on this machine."""

import gzip
import os
import tempfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from kernelgate.digest import digest
from kernelgate.errors import KernelgateError
from kernelgate_cli.project import Project

if TYPE_CHECKING:
    from kernelgate.model.recording import Recording

_COMMITS_SEARCHED = 1000
_SUFFIX = ".json.gz"


def records_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "kernelgate", "records")


def keep(recording: "Recording") -> Path:
    """Store a record in place of any other of its commit, cell and device, and return its file."""
    file = records_folder() / recording.commit / f"{digest(recording.cell, recording.device)}{_SUFFIX}"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as part:
            part.write(gzip.compress(recording.model_dump_json().encode(), compresslevel=6))
        Path(part.name).replace(file)
    except OSError as error:
        raise KernelgateError(f"cannot keep the record in {file.parent}: {error.strerror}") from None
    return file


def find_records(project: Project) -> list["Recording"]:
    """Return the nearest record of each cell and device, among those of the base's history."""
    if project.change is None or project.base_tip is None or not records_folder().is_dir():
        return []
    history = project.repository.line(
        "rev-list", f"--max-count={_COMMITS_SEARCHED}", project.base_tip.revision
    )
    recorded = {folder.name for folder in records_folder().iterdir()}
    found: dict[str, Recording] = {}
    for commit in (project.change.base.revision, *history.split()):
        for file in sorted((records_folder() / commit).glob(f"*{_SUFFIX}")) if commit in recorded else ():
            if file.name not in found:
                found |= dict.fromkeys([file.name], read) if (read := _read(file)) else {}
    return list(found.values())


def _read(file: Path) -> "Recording | None":
    """Read a record. A damaged one is as good as none."""
    from kernelgate.model.recording import Recording

    with suppress(OSError, EOFError, ValueError, zlib.error):
        return Recording.model_validate_json(gzip.decompress(file.read_bytes()))
    return None
