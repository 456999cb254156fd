"""Reading a job's files from outside its sandbox, without following a link out of its folder."""

import os
import stat
from contextlib import ExitStack
from pathlib import Path

from kernelgate.errors import KernelgateError


def read_inside(folder: Path, path: Path, limit: int) -> bytes:
    """Read the regular file `path`, absolute or relative to `folder`, which a job cannot replace."""
    root = folder.resolve()
    name = path.relative_to(folder) if path.is_relative_to(folder) else path
    target = Path(os.path.realpath(root / path if not path.is_absolute() else path))
    if not target.is_relative_to(root):
        raise KernelgateError(f"{name} leads outside the job's folder")
    try:
        with ExitStack() as opened:
            # One step at a time, since a running job could swap a folder for a symlink after the check.
            descriptor = os.open(root, os.O_RDONLY)
            opened.callback(os.close, descriptor)
            for part in target.relative_to(root).parts:
                descriptor = os.open(part, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=descriptor)
                opened.callback(os.close, descriptor)
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise KernelgateError(f"{name} is not a regular file")
            if status.st_size > limit:
                raise KernelgateError(f"{name} is larger than the limit of {limit:,} bytes")
            with os.fdopen(descriptor, "rb", closefd=False) as file:
                return file.read(status.st_size)
    except FileNotFoundError:
        raise KernelgateError(f"{name} does not exist") from None
    except OSError as error:
        raise KernelgateError(f"{name} cannot be read: {error.strerror}") from None
