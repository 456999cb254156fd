"""The tests that `kernelgate record` saw off, kept on this machine by commit."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from kernelgate.errors import KernelgateError
from kernelgate.git.repository import Repository
from kernelgate.model.observations import Observation

_COMMITS_SEARCHED = 1000


def _folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "kernelgate", "observations")


def keep_observation(observation: Observation) -> None:
    from pydantic import TypeAdapter  # Slow to import.

    folder = _folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as part:
            part.write(TypeAdapter(Observation).dump_json(observation, exclude_defaults=True))
        Path(part.name).replace(folder / f"{observation.coverage.commit}.json")
    except OSError as error:
        raise KernelgateError(f"cannot keep the record in {folder}: {error.strerror}") from None


def find_observation(repository: Repository, head: str) -> Observation | None:
    """Return the observation of the nearest commit in the head's history. A damaged one is passed over."""
    kept = {file.stem: file for file in _folder().glob("*.json")}
    if not kept:
        return None
    history = repository.line("rev-list", f"--max-count={_COMMITS_SEARCHED}", "--ignore-missing", head, "--")
    for commit in filter(kept.__contains__, history.split()):
        from pydantic import TypeAdapter

        with suppress(OSError, ValueError):
            return TypeAdapter(Observation).validate_json(kept[commit].read_bytes())
    return None
