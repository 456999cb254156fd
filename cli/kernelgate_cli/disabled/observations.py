"""The tests that `kernelgate record` saw off, kept on this machine by commit."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from kernelgate.disabled.markers.settings import ScanSettings
from kernelgate.errors import KernelgateError
from kernelgate.git.repository import Repository
from kernelgate.git.trees import Change, Tree
from kernelgate.model.markers import Kind, Marker
from kernelgate.model.observations import Coverage, Observation, Seen
from kernelgate_cli.project import Project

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


def with_observation(
    project: Project, markers: Sequence[Marker], settings: ScanSettings
) -> tuple[dict[Marker, Seen], Coverage | None]:
    """Return every marker and each test that is off without one, with what the nearest record saw."""
    head = project.head
    is_snapshot = head.repository is not project.repository
    observation = find_observation(project.repository, "HEAD" if is_snapshot else head.revision)
    if observation is None or project.optional_config is None:
        return dict.fromkeys(markers, Seen()), None
    from kernelgate.disabled.observed import gone_in, join  # Slow to import.

    gone = gone_in(Change(Tree(head.repository, observation.coverage.commit), head), settings)
    seen = join(markers, observation, project.optional_config.suites, settings, gone)
    seen |= {marker: Seen() for marker in markers if marker.kind is not Kind.DISABLED and marker not in seen}
    return dict(sorted(seen.items(), key=lambda each: (each[0].path, each[0].line))), observation.coverage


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
