"""Describing the Python environment, to tell whether a record fits. It may need only Python 3.9."""

from __future__ import annotations

import hashlib
import os
import sys
from pathlib import Path


def describe() -> dict[str, str]:
    """Return the version of Python, a hash of the installed packages' versions, and one of each variable."""
    installed = (
        found for folder in sys.path if "-packages" in folder for found in Path(folder).glob("*-info")
    )
    # A package that was installed from a folder is the project's own, whose version follows the commit.
    packages = sorted(found.name for found in installed if not _is_local(found))
    variables = {f"${name}": _hash(value) for name, value in os.environ.items()}
    return {"Python": sys.version.split()[0], "packages": _hash(packages), **variables}


def _is_local(package: Path) -> bool:
    origin = package / "direct_url.json"
    return origin.is_file() and b'"dir_info"' in origin.read_bytes()


def _hash(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:12]
