"""What `kernelgate probe` showed, kept on this machine for exactly the files and suites that it ran."""

import json
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from kernelgate.digest import digest
from kernelgate.disabled.ranking import Probed
from kernelgate.model.markers import Marker
from kernelgate_cli.project import Project


def probe_key(marker: Marker) -> str:
    """Return a marker's key. It leaves out the blockers, which depend on `--repo`."""
    return digest(
        marker.path, marker.line, marker.test, marker.form, marker.subject, marker.condition, marker.seen
    )


def keep_probes(project: Project, found: Iterable[tuple[Marker, Probed]]) -> None:
    """Add results to those of the same files. One that shows nothing leaves the earlier one standing."""
    if new := {probe_key(marker): probed for marker, probed in found if probed is not Probed.UNKNOWN}:
        file = _file(project)
        file.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=file.parent, delete=False) as part:
            json.dump(kept_probes(project) | new, part)
        Path(part.name).replace(file)


def kept_probes(project: Project) -> dict[str, Probed]:
    """Return the results by `probe_key`. A damaged file counts as none."""
    if project.optional_config is None:
        return {}
    try:
        return {key: Probed(value) for key, value in dict(json.loads(_file(project).read_bytes())).items()}
    except (OSError, ValueError, TypeError):
        return {}


def _file(project: Project) -> Path:
    tree = project.head.repository.line("rev-parse", f"{project.head.revision}^{{tree}}")
    config = project.optional_config and project.optional_config.model_dump_json(
        include={"suites", "devices"}
    )
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(cache, "kernelgate", "probes", f"{digest(tree, config)}.json")
