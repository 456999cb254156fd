"""Make a commit in the mirror, and push it."""

import os
import tempfile
from collections.abc import Mapping
from dataclasses import replace

from kernelgate.git.repository import Repository
from kernelgate.git.trees import Tree


def commit_files(
    mirror: Repository, parent: str, files: Mapping[str, bytes], message: str, login: str
) -> str:
    people = {
        f"GIT_{role}_{part}": value
        for role in ("AUTHOR", "COMMITTER")
        for part, value in (("NAME", login), ("EMAIL", f"{login}@users.noreply.github.com"))
    }
    entries = Tree(mirror, parent).files
    with tempfile.TemporaryDirectory(prefix="kernelgate-") as scratch:
        git = replace(mirror, env={**mirror.env, **people, "GIT_INDEX_FILE": f"{scratch}/index"})
        git.run("read-tree", parent)
        rows = (
            b"%s %s\t%s\0"
            % (
                entries[path].mode.encode(),
                git.run("hash-object", "-w", "--stdin", stdin=content).strip(),
                os.fsencode(path),
            )
            for path, content in files.items()
        )
        git.run("update-index", "-z", "--index-info", stdin=b"".join(rows))
        tree = git.line("write-tree", "--missing-ok")  # The mirror leaves large files out.
        return git.line("commit-tree", "--no-gpg-sign", "-p", parent, "-m", message, tree)


def branch_head(mirror: Repository, branch: str) -> str:
    """Return the commit at which GitHub has the branch, or "" if it has no such branch."""
    return mirror.line("ls-remote", "origin", f"refs/heads/{branch}").partition("\t")[0]


def push(mirror: Repository, commit: str, branch: str, replacing: str) -> None:
    """Push a commit to a branch, failing unless the branch is still at `replacing`."""
    ref = f"refs/heads/{branch}"
    mirror.run("push", "--quiet", f"--force-with-lease={ref}:{replacing}", "origin", f"{commit}:{ref}")
