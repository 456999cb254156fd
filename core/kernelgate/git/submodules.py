"""The submodules that a commit names, and where they may be fetched."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from kernelgate.git.repository import Repository
from kernelgate.git.trees import Tree

MOST_SUBMODULES = 200
_PATH = r"/?(?P<path>[\w~][\w.~+-]*(?:/(?!\.+(?:/|$))[\w.~+-]+)*)/*"
_FORMS = (
    r"https?://(?:[\w.-]+@)?(?P<host>[^/@]+)/",
    r"(?:ssh|git)://(?:[\w.-]+@)?(?P<name>[^/@:]+)(?::\d+)?/",
    r"[\w.-]+@(?P<name>[^/@:]+):",
)


class Submodule(NamedTuple):
    path: str
    commit: str
    url: str


def config_file(repository: Repository, commit: str, path: str) -> dict[str, str]:
    """Read a committed file in git's config syntax, without following its includes."""
    content = repository.run("cat-file", "blob", f"{commit}:{path}")  # `config --blob` refuses a BOM.
    listing = repository.run("config", "--no-includes", "--file", "-", "-z", "--list", stdin=content)
    return dict(entry.partition("\n")[::2] for entry in os.fsdecode(listing).split("\0"))


def submodules(repository: Repository, commit: str, url: str) -> list[Submodule]:
    """Return the submodules that `git submodule update --init` would fetch in a clone of `url`."""
    tree = Tree(repository, commit)
    if ".gitmodules" not in tree.files:
        return []
    config = config_file(repository, commit, ".gitmodules")
    keys = {path: key.removesuffix("path") for key, path in config.items() if key.endswith(".path")}
    return [
        Submodule(path, entry.blob, _absolute(config.get(f"{keys[path]}url", ""), url))
        for path, entry in tree.submodules.items()
        if path in keys and config.get(f"{keys[path]}update") != "none"
    ]


def _absolute(written: str, parent: str) -> str:
    return urljoin(parent.rstrip("/") + "/", written) if written.startswith(("./", "../")) else written


def url_on(hosts: Iterable[str], written: str) -> str | None:
    """Return the HTTP URL of a repository that is on one of `hosts`, which are URLs too.

    The result is made of that host and a plain path, so nothing else that was written reaches git.
    """
    found = next(filter(None, (re.fullmatch(form + _PATH, written, re.A | re.I) for form in _FORMS)), None)
    parts = found.groupdict() if found else {}
    for host in map(urlsplit, hosts):
        if parts.get("host", "").lower() == host.netloc.lower() or (
            parts.get("name", "").lower() == host.hostname
        ):
            return f"{host.scheme}://{host.netloc}/{parts['path']}"
    return None


def sibling_name(clone_url: str, written: str) -> str | None:
    """Return `owner/name` in lower case, for a repository on the same GitHub as `clone_url`."""
    name = urlsplit(url_on([clone_url], written) or "").path[1:].lower().removesuffix(".git")
    return name if name.count("/") == 1 else None
