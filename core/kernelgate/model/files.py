"""The files that jobs leave with the bot, and whose files and caches a job may use."""

from enum import StrEnum
from typing import Annotated, Self

from pydantic import Field

from kernelgate import limits
from kernelgate.model.record import Record
from kernelgate.model.results import Problem

Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
"""The SHA-256 of a file's content, which is its address."""


class CacheScope(Record):
    """Whose caches one side of a job may use. A name means something only within its repository."""

    own: str
    """The one scope that it writes."""
    branch: str | None = None
    """The base branch's scope, which it may read too."""

    @property
    def readable(self) -> tuple[str, ...]:
        return (self.own, self.branch) if self.branch else (self.own,)

    @classmethod
    def of_branch(cls, name: str) -> Self:
        return cls(own=f"branch {name}")


class FileKind(StrEnum):
    BUILD = "build"
    ARTIFACT = "artifact"
    RECORD = "record"

    @property
    def most_bytes(self) -> int:
        return {
            FileKind.BUILD: limits.BUILD_BYTES,
            FileKind.ARTIFACT: limits.ARTIFACT_BYTES,
            FileKind.RECORD: limits.RECORD_BYTES,
        }[self]


class SharedBuild(Record):
    """What a build job made of one side: an archive, or else the reason that there is none."""

    archive: Digest | None = None
    problem: Problem | None = None
