"""CMake's File API: the targets of a configured build."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath

from pydantic import AliasPath, Field

from kernelgate.model.record import Record

QUERY = ".cmake/api/v1/query/client-kernelgate/codemodel-v2"
REPLIES = ".cmake/api/v1/reply"

_GOOGLETEST = re.compile(r"(?:^|/|lib|-l)(?:\w+_)?g(?:test|mock)(?:_main|d|_maind|[-_]all)?(?:\.|::|$)")


@dataclass(frozen=True)
class Target:
    id: str
    name: str
    type: str
    sources: frozenset[str] = frozenset()
    """Absolute paths, as are the artifacts."""
    artifacts: frozenset[str] = frozenset()
    dependencies: frozenset[str] = frozenset()
    """The ids of other targets."""
    generated: bool = False
    """Whether the build makes one of its sources or outputs, from inputs that CMake does not tell."""
    googletest: bool = False
    macros: frozenset[str] = frozenset()
    """The names that its compile definitions define."""


class _Reference(Record):
    file: str = Field(alias="jsonFile")


class _Index(Record):
    codemodel: _Reference = Field(validation_alias=AliasPath("reply", "client-kernelgate", "codemodel-v2"))


class _Paths(Record):
    source: str
    build: str


class _Configuration(Record):
    targets: tuple[_Reference, ...]


class _Codemodel(Record):
    paths: _Paths
    configurations: tuple[_Configuration, ...]


class _File(Record):
    path: str
    generated: bool = Field(default=False, alias="isGenerated")


class _Dependency(Record):
    id: str


class _Fragment(Record):
    fragment: str


class _Define(Record):
    define: str


class _CompileGroup(Record):
    defines: tuple[_Define, ...] = ()


class _Target(Record):
    id: str
    name: str
    type: str
    sources: tuple[_File, ...] = ()
    artifacts: tuple[_File, ...] = ()
    dependencies: tuple[_Dependency, ...] = ()
    groups: tuple[_CompileGroup, ...] = Field(default=(), alias="compileGroups")
    link: tuple[_Fragment, ...] = Field(default=(), validation_alias=AliasPath("link", "commandFragments"))


def read_targets(index: str, read: Callable[[str], bytes]) -> list[Target]:
    """Return the targets, reading reply files with `read`. Raise ValueError if QUERY has no answer."""
    model = _Codemodel.model_validate_json(read(_Index.model_validate_json(read(index)).codemodel.file))
    return [
        _target(_Target.model_validate_json(read(reference.file)), model.paths)
        for configuration in model.configurations
        for reference in configuration.targets
    ]


def _target(target: _Target, paths: _Paths) -> Target:
    sources = {_absolute(paths.source, file.path): file.generated for file in target.sources}
    # Every custom target lists a stand-in for its own rule, and objects come from targets that are listed.
    made = [
        path
        for path, generated in sources.items()
        if (generated or (paths.build != paths.source and path.startswith(f"{paths.build}/")))
        and not re.search(rf"/CMakeFiles/({re.escape(target.name)}(-\w+)?|[^/]*\.rule)$|\.(o|obj)$", path)
    ]
    linked = [
        *(part.fragment.strip('"') for part in target.link),
        *(dependency.id for dependency in target.dependencies),
        *sources,
    ]
    return Target(
        id=target.id,
        name=target.name,
        type=target.type,
        sources=frozenset(sources),
        artifacts=frozenset(_absolute(paths.build, file.path) for file in target.artifacts),
        dependencies=frozenset(dependency.id for dependency in target.dependencies),
        generated=bool(made),
        macros=frozenset(each.define.partition("=")[0] for group in target.groups for each in group.defines),
        googletest=target.type == "EXECUTABLE"
        and any(_GOOGLETEST.search(PurePosixPath(name).name) for name in linked),
    )


def _absolute(folder: str, path: str) -> str:
    return os.path.normpath(PurePosixPath(folder, path))
