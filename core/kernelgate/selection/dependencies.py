"""Find the lock files and manifests that say which packages a suite runs with."""

import re
from collections.abc import Iterable

from kernelgate.selection.index import FileIndex, folder_of, folders_above, name_of
from kernelgate.selection.scope import Scope

_MANIFEST = re.compile(
    r"""
    .*[.-]lock(?:\.json|\.ya?ml)? | pylock.*\.toml | .*(?:requirements|constraints).*\.(?:txt|in)
    | pyproject\.toml | setup\.(?:py|cfg) | Pipfile | (?:uv|pixi|Cargo|Project|Manifest)\.toml
    | (?:environment|conda|spack).*\.ya?ml | \.python-version | \.tool-versions | rust-toolchain.*
    | conanfile\.(?:txt|py) | conandata\.yml | vcpkg.*\.json | .*\.wrap | go\.(?:mod|sum) | package\.json
    | pom\.xml | build\.gradle.* | MODULE\.bazel | WORKSPACE.* | (?:flake|shell|default)\.nix | \.gitmodules
    """,
    re.VERBOSE,
)
_SHARED_FOLDERS = ("requirements", "ci", ".ci", "deps", "env", "envs", "conda", "subprojects")
"""Folders that hold manifests for the project above them."""


def dependency_files(index: FileIndex, scope: Scope, used: Iterable[str]) -> list[str]:
    """List the manifests in or above the folder of a suite's root, of its sources or of a file in `used`."""
    manifests = [path for name, paths in index.by_name.items() if _MANIFEST.fullmatch(name) for path in paths]
    for folder in index.folders_ending_in("requirements"):
        manifests += [path for path in index.under(folder) if path.endswith((".txt", ".in"))]
    above_used = {above for folder in set(map(folder_of, used)) for above in folders_above(f"{folder}/x")}

    def counts(manifest: str) -> bool:
        folder = folder_of(manifest)
        while name_of(folder) in _SHARED_FOLDERS:
            folder = folder_of(folder)
        return not folder or folder in above_used or any(map(scope.is_own, index.under(folder)))

    return list(filter(counts, manifests))
