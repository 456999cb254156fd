"""What a bot and a runner both need of their machine."""

import os
import re
from pathlib import Path

from kernelgate.errors import GitError
from kernelgate.git.repository import Repository
from kernelgate_cli.install.findings import Finding, failed, ok

_OLDEST_GIT = (2, 31)  # The first that takes its config, and so a token, from the environment.


def check_git() -> Finding:
    mend = "install git {}.{} or later".format(*_OLDEST_GIT)
    try:
        version = Repository(Path("/")).line("version")
    except (OSError, GitError) as error:
        return failed("git", f"git does not run: {error}", mend)
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_GIT:
        return failed("git", f"{version} is too old", mend)
    return ok("git", version)


def check_folder(check: str, folder: Path, setting: str) -> Finding:
    """Check that a folder is writable. It creates nothing, since root may be checking another user's."""
    folder = folder.absolute()
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK):
        return ok(check, f"{folder} is writable" if nearest == folder else f"{folder} can be created")
    return failed(check, f"cannot write in {nearest}", f"give this user that folder, or change {setting}")
