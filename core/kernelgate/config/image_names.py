"""The names of OCI images, as Docker reads them."""

import re
from typing import NamedTuple, Self

DEFAULT_REGISTRY = "docker.io"
REGISTRY = r"[a-z0-9]+(?:[.-]+[a-z0-9]+)*(?::[0-9]+)?"
_PART = r"[a-z0-9]+(?:(?:\.|__?|-+)[a-z0-9]+)*"
_NAME = re.compile(rf"({_PART}(?:/{_PART})*)(?::(\w[\w.-]{{0,127}}))?(?:@(sha256:[0-9a-f]{{64}}))?", re.ASCII)


class ImageName(NamedTuple):
    registry: str
    repository: str
    tag: str
    digest: str

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a name. Its first part is a registry if it has a dot or a port, or is `localhost`."""
        first, _, rest = text.partition("/")
        has_registry = rest and (first.lower() == "localhost" or "." in first or ":" in first)
        registry, name = (first.lower(), rest) if has_registry else (DEFAULT_REGISTRY, text)
        found = len(text) <= 500 and re.fullmatch(REGISTRY, registry) and _NAME.fullmatch(name)
        if not found:
            raise ValueError(f"`{text[:80]}` is not an image; write `name:tag` or `registry/name@sha256:...`")
        repository, tag, digest = found.groups("")
        if registry == DEFAULT_REGISTRY and "/" not in repository:
            repository = f"library/{repository}"
        return cls(registry, repository, tag or ("" if digest else "latest"), digest)

    def __str__(self) -> str:
        tag, digest = self.tag and f":{self.tag}", self.digest and f"@{self.digest}"
        return f"{self.registry}/{self.repository}{tag}{digest}"
