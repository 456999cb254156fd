"""Commits with submodules and Git LFS files."""

import hashlib

LFS_ATTRIBUTES = {".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n"}


def commit_submodules(repo, links, gitmodules=None):
    """Commit the work tree with submodules, given each one's URL and commit by its path."""
    listing = "".join(f'[submodule "{path}"]\npath={path}\nurl={url}\n' for path, (url, _) in links.items())
    repo.write({".gitmodules": gitmodules or listing})
    repo.git("add", "--all")
    for path, (_, commit) in links.items():
        repo.git("update-index", "--add", "--cacheinfo", f"160000,{commit},{path}")
    repo.git("commit", "-qm", "Set the submodules")
    return repo.git("rev-parse", "HEAD")


def pointer(content):
    oid = hashlib.sha256(content.encode()).hexdigest()
    return f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {len(content)}\n"
