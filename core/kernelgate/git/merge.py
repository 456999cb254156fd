"""Merge a change with the tip of its base branch, with no work tree and no history."""

from dataclasses import replace

from kernelgate.errors import GitError, KernelgateError
from kernelgate.git.repository import Repository
from kernelgate.git.trees import Change, Tree

# Fixed, so that the same merge is always the same commit.
_SIGNATURE = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "kernelgate"), ("EMAIL", "kernelgate@invalid"), ("DATE", "@946684800 +0000"))
}
_USAGE_ERROR = 129


class CannotMerge(KernelgateError):
    """The message says why, in words that can follow "because"."""


def merge_with_tip(change: Change, tip: Tree) -> Change:
    """Return the change as it would land: from `tip` to the merged tree."""
    git = change.head.repository
    # A shallow copy lacks the commits in between, so the three trees get a history of their own.
    ancestor = _commit(git, change.base.revision)
    sides = [_commit(git, side.revision, ancestor) for side in (tip, change.head)]
    output = git.run(
        "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", *sides, ok=(0, 1, _USAGE_ERROR)
    )
    if not output:
        if b"--write-tree" not in git.run("merge-tree", "-h", ok=(_USAGE_ERROR,)):
            raise CannotMerge("merging needs git 2.38 or later")
        raise GitError("git merge-tree gave no result")
    tree, *conflicts = output.decode(errors="replace").split("\0")[:-1]
    if conflicts:
        more = f" and {len(conflicts) - 1:,} more" if conflicts[1:] else ""
        raise CannotMerge(f"they conflict in {conflicts[0]}{more}")
    return Change(tip, Tree(git, tree))


def pack_merge(merged: Change, head: str) -> tuple[str, bytes]:
    """Commit a merge of `head`. Return the commit, and a pack of the objects that neither parent has."""
    git, tip = merged.head.repository, merged.base.revision
    commit = _commit(git, merged.head.revision, tip, head)
    return commit, git.run(
        "pack-objects", "-q", "--revs", "--stdout", stdin=f"{commit}\n^{tip}\n^{head}\n".encode()
    )


def _commit(repository: Repository, revision: str, *parents: str) -> str:
    git = replace(repository, env={**repository.env, **_SIGNATURE})
    options = [word for parent in parents for word in ("-p", parent)]
    return git.line("commit-tree", "--no-gpg-sign", *options, "-m", "Test merge", f"{revision}^{{tree}}")
